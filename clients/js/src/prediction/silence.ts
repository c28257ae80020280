import { remember } from "../math";
import type { Connection } from "../protocol/connection";
import type { Replica } from "../replication/replica";

const MARGIN_TICKS = 3;
const LOSSY_ROUND_TRIPS = 2.5;
const PATIENCE_S = 1;

/** Ticks up to which the server has had its say. */
export interface Settled {
  /** The newest that it is known to have run. Word of that one may still be on its way. */
  heard: number;
  /** About actors that were at rest. */
  resting: number;
  /** About those that were not. */
  moving: number;
  spawns: number;
}

/** How long the client waits for the server to mention something, before it takes silence for an answer. */
export class Silence {
  /** Of all updates. */
  newest = -1;
  readonly #updates: { readAt: number; tick: number }[] = [];
  /** What `Settled.heard` was at recent times. */
  readonly #heard: { at: number; tick: number }[] = [];
  #covered = 0;

  constructor(
    readonly tickS: number,
    readonly stallTicks: number,
  ) {}

  arrived(now: number, tick: number): void {
    remember(this.#updates, { readAt: now, tick }, (4 * PATIENCE_S) / this.tickS);
    this.newest = tick;
  }

  /**
   * What was lost along with an update comes a round trip after it. An idle world sends no updates at all. `used` is the
   * newest input that the server has run. A later one may yet reach it, and spawn something.
   */
  settled(now: number, viewTick: number, { recovery, heardAt }: Connection, replica: Replica, used: number): Settled {
    const roundTrips = recovery.loss ? LOSSY_ROUND_TRIPS : 1;
    const graceS = roundTrips * (recovery.rttS + 4 * recovery.jitterS) + MARGIN_TICKS * this.tickS;
    while (this.#updates[0]?.readAt <= now - graceS) this.#covered = this.#updates.splice(0, 1)[0].tick;
    const heard = Math.floor(viewTick - (now - heardAt) / this.tickS);
    // The wait starts when the server is heard, so an outage does not use it up.
    const waitS = PATIENCE_S + graceS;
    this.#heard.push({ at: now, tick: heard });
    while (this.#heard[1]?.at <= now - waitS) this.#heard.shift();
    const longAgo = Math.min(heard - Math.ceil(waitS / this.tickS), this.#heard[0].tick) - this.stallTicks;
    const lately = replica.isStreamBehind ? longAgo : Math.max(this.#covered - this.stallTicks, longAgo);
    const spawns = replica.population.waiting ? longAgo : Math.max(Math.min(lately, used), longAgo);
    return { heard: Math.max(this.newest, heard), resting: lately, moving: longAgo, spawns };
  }
}
