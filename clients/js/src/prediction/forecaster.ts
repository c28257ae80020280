import type { Entity } from "../replication/entity";
import type { Fields, StructKind } from "../schema/containers";
import type { RealKind } from "../schema/numbers";
import { Phase, PredictedCall } from "./call";
import { released } from "./controller";
import { Forecast } from "./forecast";
import { CROSSING } from "./smoothing";
import type { Stepper } from "./stepper";
import { Track } from "./track";

/**
 * The picture of an actor that is predicted no longer is past all that is known of it. So its code is run one last time,
 * from the server's newest state, for as long as the picture needs to fall back to the delayed timeline. That run counts
 * as a replay, and leaves nothing in the world. Other actors stand still for it.
 */
export class Forecaster {
  /** The one whose code is running. */
  entity: Entity | null = null;
  readonly #removed: Entity[] = [];
  #hasJumped = false;

  constructor(readonly stepper: Stepper) {}

  /** For one that has stopped being predicted since the last frame. `now` is the last predicted tick. */
  run(entity: Entity, now: number, apartTicks: number): Forecast | undefined {
    const { stepper } = this;
    const { tracks, replica } = stepper;
    const stopped = tracks.stopped.get(entity);
    if (!stopped || !entity.alive || entity.held || replica.beat.paused) return undefined;
    const track = new Track(entity, stopped.code, 0);
    track.forwarded = stopped.forwarded;
    this.entity = entity;
    this.#hasJumped = false;
    stepper.replaying = true;
    const aheadTicks = Math.ceil((CROSSING - 1) * (apartTicks + entity.link.interval));
    const forecast = this.#forecast(track, now, now + Math.min(aheadTicks, tracks.depth));
    this.entity = stepper.call = null;
    stepper.replaying = entity.held = false;
    for (const removed of this.#removed.splice(0)) removed.alive = true;
    Object.assign(entity.values, entity.confirmed);
    for (const other of tracks.all.values()) other.undo();
    return forecast;
  }

  #forecast(track: Track, now: number, until: number): Forecast {
    const { stepper } = this;
    const { entity, code } = track;
    const { tick: madeAt, heldUntil } = entity.history.newest;
    const first = Math.max(heldUntil >= madeAt + entity.link.interval ? heldUntil : madeAt, now - stepper.tracks.depth);
    const paths = new Map(entity.layout.smooth.filter((f) => f.predicted).map((field) => [field, [] as number[][]]));
    const record = () => {
      for (const [{ name, kind }, path] of paths) path.push((kind as RealKind).split(track.fields[name]));
    };
    const enter = (tick: number, phase: number) => {
      stepper.call = new PredictedCall(track, tick, stepper.replica.worldTickAt(tick), phase);
    };
    record();
    try {
      for (let tick = first + 1; tick <= until && entity.alive; tick++) {
        enter(tick, Phase.SIMULATE);
        if (entity.isPawn) code.simulate?.(entity.actor, this.#controls(track, tick, now), stepper.tickS, true);
        enter(tick, Phase.STEP);
        if (entity.alive) code.step?.(entity.actor, stepper.tickS, true);
        if (this.#hasJumped) break;
        track.commit();
        record();
      }
    } catch {
      // The code was not meant for this client any more, and may need what only its new predictor has.
    }
    return new Forecast(first, paths);
  }

  #controls({ entity, forwarded }: Track, tick: number, now: number): Fields {
    const kind = entity.layout.controls as StructKind;
    if (!entity.isMine) return forwarded ?? (kind.zero() as Fields);
    const controls = this.stepper.controller.at(Math.min(tick, now), kind);
    return tick <= now ? controls : released(kind, controls);
  }

  despawn(entity: Entity): void {
    if (entity.alive) this.#removed.push(entity);
    entity.alive = false;
  }

  teleport(entity: Entity): void {
    this.#hasJumped ||= entity === this.entity;
  }
}
