import { drawnTopic, type Handlers } from "../handlers";
import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import { changeTopic } from "../replication/publisher";
import type { Fields } from "../schema/containers";
import { same } from "../schema/kind";
import type { Smoothing } from "./smoothing";
import type { Track } from "./track";
import { Unconfirmed } from "./unconfirmed";

const MAX_AHEAD_S = 5;
/** The longest that a new actor waits for word of how it moves. */
const PATIENCE_TICKS = 6;
/** An actor that ends again so soon, after a correction has brought it back, has had its explosion. */
const ONE_END_S = 1;

interface Plan {
  due: number;
  entity: Entity | null;
  act: (until: number) => void;
}

/** An end that the picture has yet to reach. */
interface UndrawnEnd {
  due: number;
  isImpact: boolean;
  isTakenBack: boolean;
}

/**
 * Which actors are to be drawn, and when the page's `drawn` handlers run. What the server says is planned for the moment
 * at which the picture of its actor reaches that tick. For one actor, plans come true in the order of their making.
 */
export class Picture {
  readonly drawn = new Set<Entity>();
  /** Nothing up to this tick waits any more. */
  cutTick = -Infinity;
  /** By the tick of the view at which they are due. */
  readonly #plans: Plan[] = [];
  /** New actors whose second update is late: until when each waits, and its plans that have come due since. */
  readonly #heldBack = new Map<Entity, { until: number; plans: Plan[] }>();
  /** When the last plan for each actor is due. */
  readonly #dues = new WeakMap<Entity, number>();
  /** By id, for an actor that comes back into view while it is still drawn. */
  readonly #ends = new Map<number, number>();
  /** The tick of the view at which each ends, of those whose end the server has told. */
  readonly #lastTicks = new WeakMap<Entity, number>();
  /** The tick of the view at which the page was told that each had ended, which a correction may have taken back. */
  readonly #impacts = new WeakMap<Entity, number>();
  /** The same for its drawn handlers. */
  readonly #drawnImpacts = new WeakMap<Entity, number>();
  readonly #undrawn = new WeakMap<Entity, UndrawnEnd>();
  /** The predicted fields that the page was last told of. */
  readonly #told = new WeakMap<Entity, Fields>();
  readonly #unconfirmed = new Unconfirmed();
  /** Those that are no longer predicted, and the tick up to which their changes were drawn. */
  readonly shownAhead = new Map<Entity, number>();

  constructor(
    readonly smoothing: Smoothing,
    readonly handlers: Handlers,
  ) {}

  arrive(entity: Entity): void {
    const due = this.#due(entity, entity.history.newest?.tick ?? 0);
    this.#plan(entity, Math.max(due, this.#ends.get(entity.id) ?? 0), (now) => {
      const until = this.smoothing.viewTick + PATIENCE_TICKS;
      if (until > now && this.#lacksMotion(entity)) this.#heldBack.set(entity, { until, plans: [] });
      else this.drawn.add(entity);
    });
    if (!this.#takeBack(entity)) this.whenDrawn(entity, 0, "spawned", [entity.actor]);
    this.handlers.emit("spawned", entity.actor);
  }

  /** Whether it is back before its picture has ended, so that the drawn handlers need hear of neither. */
  #takeBack(entity: Entity): boolean {
    const end = this.#undrawn.get(entity);
    this.#undrawn.delete(entity);
    if (!end || end.due !== this.#dues.get(entity)) return false;
    end.isTakenBack = true;
    if (end.isImpact) this.#drawnImpacts.delete(entity);
    return true;
  }

  /** If it were drawn now, it might stand where it began, and then jump to where it is. */
  #lacksMotion(entity: Entity): boolean {
    const { history, layout } = entity;
    if (!entity.alive || entity.held || !layout.smooth.length || this.isEnding(entity)) return false;
    return history.versions.length === 1 && history.newest.tick === history.newest.heldUntil;
  }

  isEnding(entity: Entity): boolean {
    return this.#lastTicks.has(entity);
  }

  /** The server has despawned it in that tick. With `isNews`, the page is told. */
  depart(entity: Entity, tick: number, isNews: boolean, ended: boolean): void {
    const { id } = entity;
    const due = this.#plan(entity, this.#endDue(entity, tick), () => {
      this.drawn.delete(entity);
      if (this.#ends.get(id) === due) this.#ends.delete(id);
    });
    this.#ends.set(id, due);
    this.#endAt(entity, due);
    if (isNews) this.#tellGone(entity, ended);
  }

  /** It stands where it ended until its despawn arrives, since a page drops its sprite only when it is told. */
  expectEnd(entity: Entity, tick: number): void {
    if (!entity.held) this.#endAt(entity, this.#endDue(entity, tick));
  }

  #endAt(entity: Entity, due: number): void {
    this.#lastTicks.set(entity, Math.min(due, this.#lastTicks.get(entity) ?? due));
  }

  /** For a predicted despawn of an actor that is not itself predicted. */
  leave(entity: Entity): void {
    this.#plan(entity, this.smoothing.viewTick, () => this.drawn.delete(entity));
    this.#tellGone(entity, true);
  }

  /** For a predicted actor that has gone. It is drawn until its picture has come as far. */
  finish(track: Track): void {
    const { smoothing } = this;
    const { entity } = track;
    const ticks = smoothing.finish(track, this.drawn.has(entity));
    const close = smoothing.closer(entity);
    this.#plan(entity, smoothing.viewTick + ticks, () => {
      this.drawn.delete(entity);
      close();
    });
    this.#tellGone(entity, track.endedAt >= 0);
  }

  #tellGone(entity: Entity, ended: boolean): void {
    const end = { due: 0, isImpact: ended && this.#addImpact(this.#drawnImpacts, entity), isTakenBack: false };
    this.#undrawn.set(entity, end);
    end.due = this.#plan(entity, this.#due(entity, 0), () => {
      if (this.#undrawn.get(entity) === end) this.#undrawn.delete(entity);
      if (!end.isTakenBack) this.handlers.emit(drawnTopic("despawned"), entity.actor, end.isImpact);
    });
    this.handlers.emit("despawned", entity.actor, ended && this.#addImpact(this.#impacts, entity));
  }

  /** Returns whether it is news. */
  #addImpact(impacts: WeakMap<Entity, number>, entity: Entity): boolean {
    const { viewTick, tickS } = this.smoothing;
    const isNews = (viewTick - (impacts.get(entity) ?? -Infinity)) * tickS > ONE_END_S;
    if (isNews) impacts.set(entity, viewTick);
    return isNews;
  }

  /** Undefined if the live value is all there is. */
  value(entity: Entity, field: FieldPart): number[] | undefined {
    const lastTick = this.#lastTicks.get(entity);
    // One that only predicted code has despawned keeps its timeline, so an effect starts where it was drawn.
    const isOver = !entity.alive && !this.drawn.has(entity) && (entity.held || lastTick !== undefined);
    return isOver ? undefined : this.smoothing.value(entity, field, this.smoothing.viewTick, lastTick);
  }

  leaveTimeline(entity: Entity, shiftTicks = 0): void {
    if (entity.alive && this.drawn.has(entity)) this.smoothing.leaveTimeline(entity, shiftTicks);
  }

  /**
   * Run a topic's drawn handlers when the picture of that actor, or else of the world, reaches a tick. They find `fields`
   * in place of the actor's newer values.
   */
  whenDrawn(entity: Entity | null, tick: number, topic: string, values: unknown[], fields: Fields = {}): void {
    if (!this.handlers.has(drawnTopic(topic))) return;
    this.#plan(entity, this.#due(entity, tick), () => {
      const live = entity?.values ?? {};
      const newest = Object.fromEntries(Object.keys(fields).map((name) => [name, live[name]]));
      Object.assign(live, fields);
      this.handlers.emit(drawnTopic(topic), ...values);
      Object.assign(live, newest);
    });
  }

  #due(entity: Entity | null, tick: number): number {
    const { viewTick, tickS } = this.smoothing;
    if (entity?.held) return viewTick;
    const due = Math.min(tick, viewTick + MAX_AHEAD_S / tickS);
    if (!entity?.layout.smooth.length || !tick) return due;
    // An actor that updates seldom is drawn that much further back, which matters only while it moves.
    const wait = entity.link.interval - 1;
    return tick <= entity.history.newest.tick + wait ? due + wait : due;
  }

  /** What went with the old map waits no longer, however seldom it updated. */
  #endDue(entity: Entity, tick: number): number {
    return Math.min(this.#due(entity, tick), tick <= this.cutTick ? this.cutTick : Infinity);
  }

  #plan(entity: Entity | null, wanted: number, act: Plan["act"]): number {
    const due = Math.max(wanted, this.smoothing.viewTick, (entity && this.#dues.get(entity)) ?? 0);
    if (entity) this.#dues.set(entity, due);
    let [low, high] = [0, this.#plans.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#plans[middle].due <= due) low = middle + 1;
      else high = middle;
    }
    this.#plans.splice(low, 0, { due, entity, act });
    return due;
  }

  /** Carry out what is due. */
  advance(isPaused: boolean): void {
    const { tracks, viewTick, choices } = this.smoothing;
    for (const [entity, track] of tracks) {
      this.tellChanges(entity, this.#unconfirmed.toTell(track, this.#told.get(entity) ?? track.fields, isPaused));
    }
    for (const [entity, tick] of this.shownAhead) {
      if (entity.alive && Math.max(entity.history.newest.tick, viewTick) < tick) continue;
      this.shownAhead.delete(entity);
      if (entity.alive) this.tellChanges(entity, entity.confirmed, tick);
    }
    this.run(choices.interpolating ? Math.max(viewTick, this.cutTick) : Infinity);
  }

  run(until: number): void {
    while (this.#plans[0]?.due <= until) this.#carryOut(this.#plans.shift() as Plan, until);
    for (const [entity, held] of [...this.#heldBack]) {
      if (held.until > until && this.#lacksMotion(entity)) continue;
      this.#heldBack.delete(entity);
      this.drawn.add(entity);
      for (const plan of held.plans) this.#carryOut(plan, until);
    }
  }

  #carryOut(plan: Plan, until: number): void {
    const held = plan.entity && this.#heldBack.get(plan.entity);
    if (held) held.plans.push(plan);
    else plan.act(until);
  }

  /** Its changes are told from the state with which it starts, or from what was last drawn of it. */
  follow({ entity, fields }: Track): void {
    if (!this.shownAhead.delete(entity)) this.#told.set(entity, fields);
  }

  /** The picture of a predicted field changes before the server has said anything. */
  tellChanges(entity: Entity, fields: Fields, tick = 0): void {
    const old = this.#told.get(entity) ?? fields;
    this.#told.set(entity, fields);
    for (const { name, kind } of old === fields ? [] : entity.layout.predicted) {
      if (same(old[name], fields[name])) continue;
      const left = { [name]: kind.check(fields[name]) };
      for (const owner of entity.layout.lineage) {
        this.whenDrawn(entity, tick, changeTopic(owner, name), [entity.actor, old[name]], left);
      }
    }
  }
}
