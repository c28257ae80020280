import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import type { Fields } from "../schema/containers";
import { same } from "../schema/kind";
import { RealKind } from "../schema/numbers";
import { blend, difference } from "./blending";
import type { Code } from "./code";

/** Python and JavaScript may round `sin` or `hypot` differently in the last place. */
const TOLERANCE = 1e-9;

/** Never edited, so ticks can share its fields. */
interface State {
  readonly fields: Fields;
  readonly alive: boolean;
}

/** What the client remembers of one actor that it predicts: its predicted fields, as each recent tick left them. */
export class Track {
  /** The ticks that it has states for. */
  first = 0;
  last = 0;
  /** The last tick that the server has spoken for. A replay leaves the states up to there as they are. */
  base = 0;
  /** In a run, it takes part in the ticks after this one. */
  start = 0;
  /** The controls that another player's pawn is run with. */
  forwarded: Fields | null = null;
  /** Of a predicted spawn: its tick, and that of its first step. */
  born = 0;
  firstStep = 0;
  isNewborn = false;
  /** Until the server's actor arrives. */
  spawner: Track | null = null;
  /** The tick of its last child that the server has sent. */
  claimed = 0;
  /** Whether the page takes it to be alive; null until the page has heard of it. */
  announced: boolean | null = true;
  endedAt = -1;
  teleportedAt = -1;
  readonly #states = new Map<number, State>();
  /** What it goes back to if the page leaves it with a value that does not fit. */
  #valid: Fields;

  constructor(
    readonly entity: Entity,
    public code: Code,
    readonly depth: number,
  ) {
    this.#valid = this.#copy(entity.values);
    entity.held = true;
    this.undo();
  }

  #copy(fields: Fields): Fields {
    return Object.fromEntries(this.entity.layout.predicted.map(({ name, kind }) => [name, kind.check(fields[name])]));
  }

  /** Keep what the page has written, and clamp it. Throws if it does not fit. */
  commit(): void {
    this.#valid = this.#copy(this.entity.values);
    this.undo();
  }

  /** Back to the last commit. The page gets a copy, since it may edit a vector in place. */
  undo(): void {
    Object.assign(this.entity.values, this.#copy(this.#valid));
  }

  /** As of the last commit. */
  get fields(): Fields {
    return this.#valid;
  }

  /** Forget the past, and take the actor as it stands. */
  begin(tick: number): void {
    this.#states.clear();
    this.first = this.last = this.base = this.start = tick;
    this.endedAt = -1;
    this.record(tick);
  }

  record(tick: number): void {
    const { alive } = this.entity;
    if (tick > this.last) {
      this.last = tick;
      while (this.first < tick - this.depth - 1) this.#states.delete(this.first++);
    }
    const earlier = alive ? undefined : this.#states.get(tick === this.endedAt ? tick : tick - 1);
    this.#states.set(tick, { fields: earlier?.fields ?? this.#valid, alive });
  }

  /** It was not there in the tick before, but is drawn coming from where it was spawned. */
  recordBirth(tick: number): void {
    if (this.isNewborn) this.#states.set(tick - 1, { fields: this.#valid, alive: false });
    this.isNewborn = false;
  }

  /** It is drawn going to where it is now. */
  recordEnd(tick: number): void {
    this.recordBirth(tick);
    if (tick > this.base) this.record(tick);
    this.endedAt = tick;
    this.entity.alive = false;
  }

  #stateAt(tick: number): State | undefined {
    const state = tick >= this.first ? this.#states.get(tick) : undefined;
    return state?.alive ? state : undefined;
  }

  load(tick: number): void {
    const state = this.#stateAt(tick);
    this.entity.alive = state !== undefined;
    this.#valid = state?.fields ?? this.#valid;
    this.undo();
  }

  /** Of a field that it is not sent, the client goes on from its own guess. */
  #isGuessed({ number }: FieldPart): boolean {
    return !this.entity.isMine && this.entity.history.newest.hidden[number];
  }

  /** Whether the server's newest version is what was predicted for that tick. */
  agrees(tick: number, fields = this.entity.layout.predicted): boolean {
    const { confirmed } = this.entity;
    const mine = this.#stateAt(tick)?.fields;
    return (
      mine !== undefined &&
      fields.every((field) => {
        const { name, kind } = field;
        if (this.#isGuessed(field)) return true;
        // On the wire, a reference to a predicted spawn is none, as it is in the server's version until that arrives.
        if (kind instanceof RealKind) return near(kind.split(mine[name]), kind.split(confirmed[name]));
        return near(kind.toWire(mine[name]), kind.toWire(confirmed[name]));
      })
    );
  }

  /** The fields that a tick changed, other than those of motion. */
  effectsOf(tick: number): FieldPart[] {
    const [before, after] = [tick - 1, tick].map((each) => this.#stateAt(each)?.fields);
    return this.entity.layout.predicted.filter(({ name, smooth }) => !smooth && !same(before?.[name], after?.[name]));
  }

  /** Take the server's newest version as the state in a tick. */
  accept(tick: number): void {
    const mine = this.#stateAt(tick)?.fields;
    const fields = this.#copy(this.entity.confirmed);
    for (const field of this.entity.layout.predicted) {
      if (mine && this.#isGuessed(field)) fields[field.name] = mine[field.name];
    }
    // In the last tick, as in a pause, it is not drawn coming from a state that no replay will mend.
    if (!mine || tick === this.last) {
      while (this.first < tick) this.#states.delete(this.first++);
      this.first = tick;
      this.born = 0;
    }
    // A teleport stands only if the server says so too.
    if (this.base < this.teleportedAt && this.teleportedAt <= tick) this.teleportedAt = -1;
    this.#states.set(tick, { fields, alive: true });
    this.base = tick;
  }

  /** In the last tick. */
  get hasChanged(): boolean {
    return !same(this.#states.get(this.last - 1), this.#states.get(this.last));
  }

  /** The fields from which a tick is drawn coming, and those that it left. */
  #step(to: number): Fields[] {
    const from = to > this.first && this.teleportedAt !== to ? to - 1 : to;
    return [from, to].map((tick) => (this.#states.get(tick) ?? this).fields);
  }

  get lastStep(): Fields[] {
    return this.#step(this.last);
  }

  /** Whether a correction has only put a teleport in another tick. Motion then accounts for how far it moves. */
  hasShiftedTeleport(formerTick: number, formerStep: Fields[]): boolean {
    const ticks = this.last - this.base + 1;
    if (Math.min(formerTick, this.teleportedAt) < 0 || Math.abs(formerTick - this.teleportedAt) > ticks) return false;
    const steps = [formerStep, ...Array.from({ length: ticks - 1 }, (_, n) => this.#step(this.last - n))];
    return this.entity.layout.smooth.every(({ name, kind, predicted }) => {
      const real = kind as RealKind;
      if (!predicted || real.isRotation || real.type.turn) return true;
      const length = ([a, b]: Fields[]) => Math.hypot(...difference(real, real.split(a[name]), real.split(b[name])));
      // The two may have gone opposite ways.
      return length([formerStep[1], this.lastStep[1]]) <= 2 * Math.max(...steps.map(length)) * ticks;
    });
  }

  /** A smooth field, `share` of the way through a tick. */
  drawn({ name, kind }: FieldPart, share: number, to = this.last): number[] {
    const real = kind as RealKind;
    const [before, after] = this.#step(to).map((fields) => fields[name]);
    return blend(real, real.split(before), real.split(after), share);
  }
}

function near(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => near(item, b[at]));
  if (typeof a !== "number" || typeof b !== "number" || (Number.isInteger(a) && Number.isInteger(b))) return same(a, b);
  return Math.abs(a - b) <= TOLERANCE * (1 + Math.abs(a));
}
