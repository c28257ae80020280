import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import type { Fields } from "../schema/containers";
import { same } from "../schema/kind";
import { RealKind } from "../schema/numbers";
import { blend, difference, moved } from "./blending";

/** Python and JavaScript may round `sin` or `hypot` differently in the last place. */
const TOLERANCE = 1e-9;
const CORRECTION_S = 0.1;

/** The predicted states of the pawn, and the part of a correction that is not shown yet. */
export class Track {
  readonly #fields: FieldPart[];
  /** As each tick left it. */
  readonly #states = new Map<number, Fields>();
  readonly #errors = new Map<FieldPart, number[]>();
  #errorWeight = 0;

  /** `step` advances the actor by one tick. */
  constructor(
    readonly entity: Entity,
    readonly depth: number,
    readonly step: (tick: number, replaying: boolean) => void,
  ) {
    this.#fields = entity.layout.fields.filter((field) => field.predicted);
    entity.held = true;
    this.#show(entity.confirmed);
  }

  #copy(state: Fields): Fields {
    return Object.fromEntries(this.#fields.map(({ name, kind }) => [name, kind.check(state[name])]));
  }

  /** The page gets a copy, since its step function may edit a vector in place. */
  #show(state: Fields): void {
    Object.assign(this.entity.actor, this.#copy(state));
  }

  /** Show the server's state again. */
  release(): void {
    this.entity.held = false;
    this.#show(this.entity.confirmed);
  }

  /** Take the present state as that of `tick`, and forget the rest. */
  restart(tick: number): void {
    this.#states.clear();
    this.#states.set(tick, this.#copy(this.entity.actor));
  }

  /** Returns whether anything changed. A step that fails, or leaves a value that does not fit, is undone. */
  advance(tick: number, replaying: boolean, report: (error: unknown) => void): boolean {
    const before = this.#states.get(tick - 1) ?? this.#copy(this.entity.confirmed);
    let state = before;
    try {
      this.step(tick, replaying);
      state = this.#copy(this.entity.actor);
    } catch (error) {
      if (!replaying) report(error);
    }
    this.#show(state);
    this.#states.set(tick, state).delete(tick - this.depth - 1);
    return !same(state, before);
  }

  /** Whether the server's newest state is the one predicted for `tick`. Null if nothing was. */
  agrees(tick: number): boolean | null {
    const state = this.#states.get(tick);
    if (!state) return null;
    return this.#fields.every(({ name, kind }) => {
      const [mine, theirs] = [state[name], this.entity.confirmed[name]];
      // Floats inside a list or a struct arrive quantised, so those are compared as they travel.
      if (!(kind instanceof RealKind)) return same(kind.toWire(mine), kind.toWire(theirs));
      const truth = kind.split(theirs);
      return kind.split(mine).every((value, at) => Math.abs(value - truth[at]) <= TOLERANCE * (1 + Math.abs(value)));
    });
  }

  /** Run again from the server's state at `since` to `tick`. Unless it should `snap`, what is drawn does not jump. */
  replay(since: number, tick: number, share: number, snap: boolean, report: (error: unknown) => void): void {
    const smooth = this.#fields.filter((field) => field.smooth && !snap);
    const drawn = smooth.map((field) => this.drawn(field, tick, share));
    const kept = this.#states.get(since - 1);
    this.#show(this.entity.confirmed);
    this.restart(since);
    if (kept && !snap) this.#states.set(since - 1, kept);
    for (let at = since + 1; at <= tick; at++) this.advance(at, true, report);
    this.#errors.clear();
    this.#errorWeight = 1;
    smooth.forEach((field, at) => {
      this.#errors.set(field, difference(field.kind as RealKind, this.drawn(field, tick, share), drawn[at]));
    });
  }

  fade(elapsedS: number): void {
    this.#errorWeight *= Math.exp(-elapsedS / CORRECTION_S);
    if (this.#errorWeight < 1e-3) this.#errors.clear();
  }

  /** A smooth field, `share` of the way from the tick before to `tick`. */
  drawn(field: FieldPart, tick: number, share: number): number[] {
    const kind = field.kind as RealKind;
    const now = this.#states.get(tick) ?? this.entity.actor;
    const before = this.#states.get(tick - 1) ?? now;
    const value = blend(kind, kind.split(before[field.name]), kind.split(now[field.name]), share);
    const error = this.#errors.get(field);
    return error ? moved(kind, value, error, this.#errorWeight) : value;
  }
}
