import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import { same } from "../schema/kind";
import type { RealKind } from "../schema/numbers";
import { difference, interpolate, moved } from "./blending";
import type { Choices } from "./choices";
import { Crossing } from "./crossing";
import { Fade } from "./fade";
import type { Forecast } from "./forecast";
import { Interpolator } from "./interpolator";
import { RunIn } from "./runin";
import type { Track } from "./track";

export const FADE_S = 0.2;
/** An actor takes this many times as long to reach its new timeline as the two are apart, so it never turns back. */
export const CROSSING = 3;
/** A picture so far behind its time is about to leap. Falling back to it would take many seconds. */
const STALLED_S = 0.5;
/** A despawn does not wait for a picture that needs no more than this. */
const SLACK_TICKS = 0.25;

type Fades = Map<Entity, Map<FieldPart, Fade>>;
/** Of an actor's smooth fields. Undefined where the live value is all there is. */
type Pose = (number[] | undefined)[];

/** Where a smooth field is drawn: between two updates or two predicted ticks, with the jumps between those fading. */
export class Smoothing {
  viewTick = 0;
  /** How far the present is from the last predicted tick to the next. */
  share = 0;
  readonly tracks = new Map<Entity, Track>();
  /** What is still hidden of corrections. */
  readonly #errors: Fades = new Map();
  readonly #crossings = new Map<Entity, Crossing>();
  readonly #runIns = new Map<Entity, RunIn>();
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
    const runningIn = this.#runIns.get(entity)?.value(field, this.viewTick);
    if (runningIn) return runningIn;
    const onPath = this.#onTimeline(entity, field, at, lastTick);
    const error = this.#errors.get(entity)?.get(field);
    const value = onPath && error ? moved(field.kind as RealKind, onPath, error.offset, 1) : onPath;
    return value && (this.#crossings.get(entity)?.value(field, value) ?? value);
  }

  #predicted(track: Track, field: FieldPart): number[] {
    const { entity } = track;
    const lag = this.#crossings.get(entity)?.lag.offset[0];
    if (!lag) return track.drawn(field, this.share);
    const at = track.last - 1 + this.share - lag;
    // Its path is the server's history up to where the track begins.
    if (at < track.first) return interpolate(entity.history, field, at + entity.link.interval - 1);
    return track.drawn(field, at % 1, Math.floor(at) + 1);
  }

  #onTimeline(entity: Entity, field: FieldPart, at: number, lastTick = Infinity): number[] | undefined {
    if (entity.held && field.predicted) {
      const track = this.tracks.get(entity);
      return track && this.#predicted(track, field);
    }
    if (!this.choices.interpolating || !entity.history.newest) return undefined;
    // An effect at its end belongs where it ended, whatever was still hidden.
    const isOver = !entity.alive && at >= lastTick;
    const { history, link } = entity;
    const isFollowed = at === this.viewTick && !isOver;
    const value = isFollowed
      ? this.#interpolator.value(history, field, at)
      : interpolate(history, field, Math.min(at, lastTick));
    const ahead = isOver ? undefined : this.#crossings.get(entity)?.ahead;
    return ahead?.forecast.aheadOf(field, value, at - link.interval + 1, ahead.lead.offset[0]) ?? value;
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
    const before = [...this.tracks].map(
      ([entity, track]) => [track, track.teleportedAt, track.lastStep, this.#pose(entity)] as const,
    );
    correct();
    for (const [track, wasTeleportedAt, lastStep, pose] of before) {
      const { entity } = track;
      const jumps = track.teleportedAt !== wasTeleportedAt && !track.hasShiftedTeleport(wasTeleportedAt, lastStep);
      for (const [field, offset] of this.#offsets(entity, pose)) {
        if (jumps) {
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
    for (const kept of [this.#errors, this.#crossings, this.#leaving, this.#runIns]) kept.delete(entity);
  }

  /** A predicted actor has gone. Returns in how many ticks its picture has come as far. */
  finish(track: Track, isDrawn: boolean): number {
    const { entity, endedAt } = track;
    const usual = Math.max(endedAt - track.last + 1 - this.share, 0);
    if (endedAt < track.first || !isDrawn) return usual;
    const drawn = entity.layout.smooth.flatMap((field): [FieldPart, number[]][] => {
      const value = field.predicted && this.value(entity, field);
      return value ? [[field, value]] : [];
    });
    const runIn = new RunIn(track, drawn, this.viewTick, FADE_S / this.tickS);
    if (runIn.ticks <= usual + SLACK_TICKS) return usual;
    this.#runIns.set(entity, runIn);
    return runIn.ticks;
  }

  /** After `finish`: what to call when the picture has come as far. */
  closer(entity: Entity): () => void {
    const planned = this.#runIns.get(entity);
    return () => {
      const runIn = this.#runIns.get(entity);
      if (runIn && runIn !== planned) return; // It has come back, and is on its way to a later end.
      this.snap(entity);
      if (!runIn || !entity.alive) return;
      // It has come back, and flies on from there.
      const pose = entity.layout.smooth.map((field) => runIn.value(field, this.viewTick));
      this.#cross(entity, pose, new Crossing(0, FADE_S, false));
    };
  }

  /** It is about to be drawn at another time. Until now that was `shiftTicks` after what its history says. */
  leaveTimeline(entity: Entity, shiftTicks: number): void {
    if (this.#leaving.has(entity)) return;
    const pose = entity.layout.smooth.map((field) => this.value(entity, field, this.viewTick + shiftTicks));
    this.#leaving.set(entity, { pose, shiftTicks });
  }

  /** For those that have left one, once they are predicted as far as they will be. */
  enterTimelines(tick: number, apartTicks: number, forecastOf: (entity: Entity) => Forecast | undefined): void {
    for (const [entity, { pose, shiftTicks }] of this.#leaving) {
      const former = this.#crossings.get(entity);
      let forecast = forecastOf(entity);
      this.snap(entity);
      const isShift = shiftTicks !== 0 && !forecast;
      const delayed = this.viewTick - entity.link.interval + 1;
      const left = (former?.lag.offset[0] ?? 0) + (former?.ahead?.lead.offset[0] ?? 0);
      const ticks = Math.max(tick - 1 + this.share - delayed - left, 0);
      if ((ticks - apartTicks - entity.link.interval) * this.tickS > STALLED_S) forecast = undefined;
      const span = isShift ? Math.abs(shiftTicks) : Math.max(apartTicks, forecast ? ticks : 0);
      const durationS = Math.max(CROSSING * span * this.tickS, FADE_S);
      const isBehind = !isShift && this.choices.interpolating && this.tracks.has(entity);
      const crossing = new Crossing(isBehind ? ticks : 0, durationS, !isShift);
      if (forecast) {
        const lead = forecast.leadOf((field) => pose[entity.layout.smooth.indexOf(field)], delayed, ticks);
        crossing.ahead = { lead: new Fade([lead], durationS), forecast };
      }
      this.#cross(entity, pose, crossing);
    }
  }

  #cross(entity: Entity, from: Pose, crossing: Crossing): void {
    this.#crossings.set(entity, crossing);
    for (const [field, offset] of this.#offsets(entity, from)) {
      crossing.hide(field, from[entity.layout.smooth.indexOf(field)] as number[], offset);
    }
  }

  fade(elapsedS: number): void {
    for (const [entity, crossing] of this.#crossings) if (!crossing.advance(elapsedS)) this.#crossings.delete(entity);
    for (const [entity, fades] of this.#errors) {
      for (const [field, fade] of fades) if (!fade.advance(elapsedS)) fades.delete(field);
      if (!fades.size) this.#errors.delete(entity);
    }
  }
}
