import { UsageError } from "../errors";
import type { Entity } from "../replication/entity";
import type { FieldPart, Layout } from "../replication/layout";
import { StructKind } from "../schema/containers";
import { RealKind } from "../schema/numbers";
import { sinceTeleport } from "./blending";
import { Phase, type PredictedCall } from "./call";
import type { Forecaster } from "./forecaster";
import type { StepLags } from "./lags";
import type { Predictor } from "./predictor";
import { isTarget, Recall } from "./recall";
import type { Stalls } from "./stalls";

/** A predicted picture is from one to two ticks behind the input that is made from it. */
const GUESSED_LAG_TICKS = 1.5;

/** The world as the page's predicted code finds it. The server runs the same code, and sends what is not predicted. */
export class Stage {
  /** The moment at which `rewind` shows each actor. */
  #rewoundTo: ((entity: Entity) => number) | null = null;
  #recall: Recall | null = null;

  constructor(
    readonly predictor: Predictor,
    readonly forecaster: Forecaster,
    readonly lags: StepLags,
    readonly stalls: Stalls,
  ) {}

  #call(what: string): PredictedCall {
    const { call } = this.predictor.stepper;
    if (!call) throw new UsageError(`${what} is for a simulate or step function; elsewhere only the server does that`);
    return call;
  }

  read(entity: Entity, field: FieldPart): unknown {
    const { stepper } = this.predictor;
    const { kind, name } = field;
    // The server, too, does not take back this far what it takes this client to predict.
    const isSpared = entity.isMeantToBePredicted || entity.isDriven || entity === this.forecaster.entity;
    if (this.#rewoundTo && field.smooth && entity.id > 0 && !isSpared) {
      return (kind as RealKind).join(sinceTeleport(entity.history, field, this.#rewoundTo(entity)));
    }
    if (!stepper.call) return entity.values[name];
    if (entity.held && field.predicted) stepper.touch(entity);
    // A copy, so that it can be edited to no effect.
    else if (field.predicted || kind instanceof RealKind) return kind.check(entity.values[name]);
    return entity.values[name];
  }

  write(entity: Entity, field: FieldPart, value: unknown): void {
    const { stepper } = this.predictor;
    if (stepper.call && !(entity.held && field.predicted)) return;
    if (stepper.call) stepper.touch(entity);
    entity.values[field.name] = value;
  }

  spawn(layout: Layout, fields: unknown, ownerId: number, parentId: number): Entity {
    const checked = new StructKind(layout.name, layout.fields).check(fields);
    return this.predictor.spawns.spawn(this.#call("world.spawn"), layout, checked, ownerId, parentId);
  }

  despawn(entity: Entity): void {
    const { tick } = this.#call("world.despawn");
    this.#recall?.release(entity);
    if (this.forecaster.entity) this.forecaster.despawn(entity);
    else this.predictor.despawn(entity, tick);
  }

  teleport(entity: Entity): void {
    const { tick } = this.#call("teleport");
    const { tracks, stepper } = this.predictor;
    const track = tracks.all.get(entity);
    this.forecaster.teleport(entity);
    if (!track || tick <= track.base || this.forecaster.entity) return;
    track.teleportedAt = tick;
    if (!stepper.replaying) tracks.picture.smoothing.snap(entity);
  }

  /** Another player's view is not known here, and is taken to be like this client's. */
  rewind<T>(playerId: number | undefined, isOwn: boolean, viewTick: number, look: () => T): T {
    const { stepper, tracks, replica } = this.predictor;
    const { call, controller, tickS } = stepper;
    const outer = this.#rewoundTo;
    const earliest = (call?.tick ?? this.predictor.tick) - tracks.choices.maxRewindS / tickS;
    const isAimed = call?.phase === Phase.SIMULATE;
    const told = isAimed && isOwn ? controller.lagsAt(call.tick) : undefined;
    if (call) {
      const stepLag = this.lags.at(call.tick) - this.predictor.spawns.lateness.of(call.track);
      viewTick = Math.max(call.tick - (told?.[0] ?? stepLag), earliest);
    }
    const lastPause = replica.beat.networkTick - 1;
    // A step that was first run before the client heard of a pause sees the same picture after it.
    const isRepeated = call?.phase === Phase.STEP && viewTick < lastPause;
    const at = isRepeated ? viewTick - this.predictor.pauses.length : Math.max(viewTick, lastPause);
    const floor = isOwn ? Math.min(Math.max(earliest, lastPause), at) : at;
    this.#rewoundTo = ({ history }) => Math.max(this.stalls.moment(history, at), floor);
    const [outerRecall, predictedLag] = [this.#recall, told ? told[1] : GUESSED_LAG_TICKS];
    if (isAimed && playerId !== undefined && predictedLag !== undefined && !this.forecaster.entity) {
      const targets = [...tracks.all.values()].filter((track) => isTarget(track, playerId));
      const seenAt = Math.min(Math.max(call.tick - predictedLag, earliest, lastPause), call.tick - 1);
      this.#recall = new Recall(targets, seenAt, call.tick, outerRecall);
    }
    try {
      return look();
    } finally {
      if (this.#recall !== outerRecall) this.#recall?.end();
      this.#recall = outerRecall;
      this.#rewoundTo = outer;
    }
  }
}
