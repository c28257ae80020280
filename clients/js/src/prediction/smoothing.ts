import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import { same } from "../schema/kind";
import type { RealKind } from "../schema/numbers";
import { difference, interpolate, moved } from "./blending";
import type { Choices } from "./choices";
import { Fade } from "./fade";
import { Interpolator } from "./interpolator";
import type { Track } from "./track";

const FADE_S = 0.2;
/** An actor takes this many times as long to reach its new timeline as the two are apart, so it never turns back. */
const CROSSING = 3;

type Fades = Map<Entity, Map<FieldPart, Fade>>;
/** Of an actor's smooth fields. Undefined where the live value is all there is. */
type Pose = (number[] | undefined)[];

/** Where a smooth field is drawn: between two updates or two predicted ticks, with the jumps between those fading. */
export class Smoothing {
  viewTick = 0;
  /** How far the present is from the last predicted tick to the next. */
  share = 0;
  readonly tracks = new Map<Entity, Track>();
  /** What is still hidden of corrections, and of changes of timeline. */
  readonly #errors: Fades = new Map();
  readonly #crossings: Fades = new Map();
  /** How many ticks ahead of the view each is still drawn, of those that are no longer predicted. */
  readonly #slides = new Map<Entity, Fade>();
  readonly #interpolator: Interpolator;
  readonly #leaving = new Map<Entity, { pose: Pose; shiftTicks: number }>();

  constructor(
    readonly choices: Choices,
    readonly tickS: number,
  ) {
    this.#interpolator = new Interpolator(FADE_S / tickS);
  }

  /** It goes no further than where it was at `lastTick`. */
  value(entity: Entity, field: FieldPart, at = this.viewTick, lastTick = Infinity): number[] | undefined {
    let value = this.#onTimeline(entity, field, at, lastTick);
    for (const fades of [this.#errors, this.#crossings]) {
      const fade = fades.get(entity)?.get(field);
      if (value && fade) value = moved(field.kind as RealKind, value, fade.offset, 1);
    }
    return value;
  }

  #onTimeline(entity: Entity, field: FieldPart, at: number, lastTick = Infinity): number[] | undefined {
    if (entity.held && field.predicted) return this.tracks.get(entity)?.drawn(field, this.share);
    if (!this.choices.interpolating || !entity.history.newest) return undefined;
    const slide = this.#slides.get(entity)?.offset[0] ?? 0;
    // An effect at its end belongs where it ended, whatever was still hidden.
    const isOver = !entity.alive && at >= lastTick;
    if (at === this.viewTick && !isOver) return this.#interpolator.value(entity.history, field, at + slide);
    return interpolate(entity.history, field, Math.min(at + slide, lastTick));
  }

  #pose(entity: Entity, at = this.viewTick): Pose {
    return entity.layout.smooth.map((field) => this.#onTimeline(entity, field, at));
  }

  /** For each field that is no longer as in `pose`: what to add to draw it there. */
  #offsets(entity: Entity, pose: Pose): [FieldPart, number[]][] {
    return this.#pose(entity).flatMap((now, at) => {
      const [field, old] = [entity.layout.smooth[at], pose[at]];
      return now && old && !same(now, old) ? [[field, difference(field.kind as RealKind, now, old)]] : [];
    });
  }

  /** Go on drawing what `correct` moves where it was, unless that finds a teleport. Returns those that jump. */
  hide(correct: () => void): Entity[] {
    const jumped: Entity[] = [];
    const before = [...this.tracks].map(([entity, track]) => [track, track.teleportedAt, this.#pose(entity)] as const);
    correct();
    for (const [{ entity, teleportedAt }, wasTeleportedAt, pose] of before) {
      for (const [field, offset] of this.#offsets(entity, pose)) {
        if (teleportedAt !== wasTeleportedAt) {
          this.snap(entity);
          jumped.push(entity);
          break;
        }
        const fades = this.#errors.get(entity) ?? new Map<FieldPart, Fade>();
        const old = fades.get(field);
        const total = old?.offset.map((value, axis) => value + offset[axis]) ?? offset;
        this.#errors.set(entity, fades.set(field, new Fade(total, FADE_S, old?.rate)));
      }
    }
    return jumped;
  }

  snap(entity: Entity): void {
    for (const kept of [this.#errors, this.#crossings, this.#slides, this.#leaving]) kept.delete(entity);
  }

  /** It is about to be drawn at another time. Until now that was `shiftTicks` after what its history says. */
  leaveTimeline(entity: Entity, shiftTicks: number): void {
    if (this.#leaving.has(entity)) return;
    const pose = entity.layout.smooth.map((field) => this.value(entity, field, this.viewTick + shiftTicks));
    this.#leaving.set(entity, { pose, shiftTicks });
  }

  /** For those that have left one, once they are predicted as far as they will be. */
  enterTimelines(apartTicks: number): void {
    for (const [entity, { pose, shiftTicks }] of this.#leaving) {
      const durationS = Math.max(CROSSING * (Math.abs(shiftTicks) || apartTicks) * this.tickS, FADE_S);
      this.snap(entity);
      // An offset would carry it on past the place where it stopped.
      if (!shiftTicks && !entity.held && this.#stopsAhead(entity)) {
        this.#slides.set(entity, new Fade([entity.history.newest.tick - this.viewTick], durationS));
      }
      const fades = this.#offsets(entity, pose).map(([field, offset]) => [field, new Fade(offset, durationS)] as const);
      this.#crossings.set(entity, new Map(fades));
    }
  }

  /** Whether it comes to rest between the view and its newest version. */
  #stopsAhead(entity: Entity): boolean {
    const { tick } = entity.history.newest;
    const last = this.#pose(entity, tick);
    return same(this.#pose(entity, tick - 1), last) && !same(this.#pose(entity), last);
  }

  fade(elapsedS: number): void {
    for (const [entity, slide] of this.#slides) if (!slide.advance(elapsedS)) this.#slides.delete(entity);
    for (const kept of [this.#errors, this.#crossings]) {
      for (const [entity, fades] of kept) {
        for (const [field, fade] of fades) if (!fade.advance(elapsedS)) fades.delete(field);
        if (!fades.size) kept.delete(entity);
      }
    }
  }
}
