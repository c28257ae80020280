import type { Replica } from "../replication/replica";
import type { Controller } from "./controller";
import type { Removals } from "./removals";
import type { Spawns } from "./spawns";
import type { Track } from "./track";

/**
 * A pause as the client lives it. It hears a round trip late, when it has made inputs for ticks that never ran. It hears
 * of the end just as late, so the first ticks after a pause have no inputs. Both sides put the one in the place of the
 * other. Meanwhile predicted fields show the server's values, but what prediction has spawned or despawned stays so.
 */
export class Pauses {
  /** It lasts until this client has come as far past the end as it was past the start. */
  isOn = false;
  /** This client's tick when it heard of the pause, and the last that the server has surely run for it. */
  heardAt = 0;
  lastRun = 0;
  /** In ticks, of the last that has ended. */
  length = 0;
  #pausedTicks = 0;
  #overAt = 0;

  /** `mostTicks` is how many inputs the server keeps for after a pause, and `bridgeTicks` how long it repeats the last. */
  constructor(
    readonly controller: Controller,
    readonly spawns: Spawns,
    readonly removals: Removals,
    readonly stallTicks: number,
    readonly mostTicks: number,
    readonly bridgeTicks: number,
  ) {}

  /** Whether a pause has begun or ended. */
  follow({ paused, worldTick, networkTick }: Replica["beat"], tick: number): boolean {
    const wasOn = this.isOn;
    const shift = networkTick - worldTick - this.#pausedTicks;
    if (paused) {
      this.lastRun = worldTick + this.#pausedTicks - this.stallTicks;
    } else if (shift > 0) {
      this.#pausedTicks += shift;
      this.length = shift;
      this.#overAt = this.#defer(networkTick - shift, networkTick);
      this.controller.bridge(tick, this.bridgeTicks);
    }
    this.isOn = paused || tick < this.#overAt;
    if (this.isOn && !wasOn) this.heardAt = tick;
    return this.isOn !== wasOn;
  }

  /** Move what was done in the paused ticks to after them. Returns the last tick that it then takes. */
  #defer(first: number, resumed: number): number {
    // With independent ticking, the pawn had not come as far as the world.
    const behind = Math.min(Math.max(first - 1 - this.controller.confirmedTick, 0), this.stallTicks);
    const moves = this.controller.defer(first - behind, resumed, this.mostTicks);
    let last = Math.max(0, ...moves.values());
    const later = (maker: Track | null | undefined, tick: number) => {
      const usual = first - this.stallTicks <= tick && tick < resumed ? tick - first + resumed : tick;
      const moved = (maker?.entity.isDriven && moves.get(tick)) || usual;
      if (tick < first + this.mostTicks) last = Math.max(last, moved);
      return moved;
    };
    for (const track of this.spawns.waiting) track.born = later(track.spawner, track.born);
    for (const track of this.spawns.tracks.all.values()) track.endedAt = later(null, track.endedAt);
    this.removals.move(later);
    return last;
  }
}
