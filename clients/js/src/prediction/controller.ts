import { UsageError } from "../errors";
import type { Fields, StructKind } from "../schema/containers";
import { DEEPEST, type Directory, NOBODY, same } from "../schema/kind";
import { pack } from "../wire/msgpack";
import { LAG_STEPS } from "./lags";

const MAX_ENTRIES = 32;

type Held = { kind: StructKind; controls: Fields } | null;

/** The fractional tick on screen and, if there are any to aim at, that of the predicted actors. */
export type View = number[];

interface Sample {
  tick: number;
  kind: StructKind;
  /** Quantised, as the server will see them. */
  controls: Fields;
  wire: unknown;
  lags: number[];
  pressed: boolean;
}

/** Without its presses. */
export function released({ fields }: StructKind, controls: Fields): Fields {
  return Object.fromEntries(fields.map((field) => [field.name, field.press ? field.default() : controls[field.name]]));
}

/** From the controls that the page sets each frame, to an input for each tick, to the wire. */
export class Controller {
  /** The last tick in which the player did something, or their pawn changed. */
  activeTick = 0;
  /** The newest input that the server is known to have used. */
  confirmedTick = 0;
  #held: Held = null;
  /** Presses wait here until a tick takes them. */
  #latched: Fields = {};
  /** What the next tick takes, and the tick that was on screen: of the frame with a press, or else of the last. */
  #moment: { held: Held; viewed: View } | null = null;
  /** Newest first. */
  readonly #samples: Sample[] = [];
  /** Those of paused ticks, by the tick in which the server will use each. They are not sent under that one. */
  #deferred = new Map<number, Sample>();
  /** What the server repeats after those, if this client has heard of the pause's end too late to make inputs. */
  readonly #bridge = new Map<number, Sample>();
  #sent = 0;

  constructor(
    readonly inputs: readonly StructKind[],
    readonly depth: number,
    readonly directory: Directory,
  ) {}

  /** Without presses, or building on it would press again. */
  get held(): Fields | null {
    return this.#held && Object.freeze({ ...this.#held.controls });
  }

  /** Controls are of the class that the pawn takes, or else of the first class that has all the fields that are given. */
  set(given: Fields | null, pawnKind: StructKind | null, view: View, nesting = DEEPEST): void {
    const fits = ({ fields }: StructKind) =>
      Object.keys(given ?? {}).every((key) => fields.some((f) => f.name === key));
    const kind = pawnKind && fits(pawnKind) ? pawnKind : (this.inputs.find(fits) ?? pawnKind ?? this.inputs[0]);
    if (given && !kind) throw new UsageError("this game takes no controls, since no actor has a simulate method");
    const controls = given && kind.check(given, [0, nesting]);
    if (!controls || kind.name !== this.#held?.kind.name) this.#latched = {};
    this.#held = controls && { kind, controls };
    let isPressed = false;
    for (const field of controls ? kind.fields.filter(({ press }) => press) : []) {
      if (!controls || same(controls[field.name], field.default())) continue;
      this.#latched[field.name] = controls[field.name];
      controls[field.name] = field.default();
      isPressed = true;
    }
    // A click is judged by the aim and the picture of its own frame.
    if (isPressed || !Object.keys(this.#latched).length || this.#moment?.viewed[0] === view[0]) {
      this.#moment = { held: this.#held, viewed: view };
    }
  }

  /** Make this tick's input for a pawn that takes `kind`. With no pawn, presses are dropped. */
  sample(tick: number, kind: StructKind | null, view: View): void {
    const { held: taken, viewed } = this.#moment ?? { held: this.#held, viewed: view };
    const latched = this.#latched;
    this.#latched = {};
    this.#moment = null;
    if (!kind) return;
    const held = taken?.kind.name === kind.name ? taken.controls : null;
    const wire = kind.toWire(held ? { ...held, ...latched } : kind.zero());
    const controls = kind.fromWire(wire, this.directory);
    const lags = viewed.map((each) => Math.max(Math.round((tick - each) * LAG_STEPS), 0));
    this.#samples.unshift({ tick, kind, controls, wire, lags, pressed: !!held && Object.keys(latched).length > 0 });
    this.#samples.splice(this.depth);
    if (!same(wire, kind.toWire(kind.zero()))) this.activeTick = tick;
  }

  /** Give the inputs of the ticks from `first`, which were paused, the first free ticks from `resumed`. */
  defer(first: number, resumed: number, most: number): Map<number, number> {
    const paused = this.#samples.filter(({ tick }) => first <= tick && tick < Math.min(resumed, first + most));
    const waiting = [...paused.map((sample) => [sample.tick, sample] as const), ...this.#deferred];
    const moves = new Map<number, number>();
    this.#deferred = new Map();
    this.#bridge.clear();
    let last = 0;
    for (const [tick, sample] of waiting.filter(([each]) => each >= first).sort(([a], [b]) => a - b)) {
      last = Math.max(tick - first + resumed, last + 1);
      while (this.#sampleAt(last)) last++;
      moves.set(tick, last);
      this.#deferred.set(last, sample);
    }
    return moves;
  }

  /** After `defer`. The ticks up to `until` have passed without an input of their own. */
  bridge(until: number, most: number): void {
    const newest = this.#samples[0];
    if (!newest || !this.#deferred.size) return;
    const held = { ...newest, controls: released(newest.kind, newest.controls) };
    const last = Math.max(...this.#deferred.keys());
    for (let tick = last + 1; tick <= Math.min(until, last + most); tick++) this.#bridge.set(tick, held);
  }

  #sampleAt(tick: number): Sample | undefined {
    const own = this.#samples.find((candidate) => candidate.tick === tick);
    return own ?? this.#deferred.get(tick) ?? this.#bridge.get(tick);
  }

  /** Have the newest inputs sent again, although no new one is there to carry them. */
  repeat(): void {
    if (this.#samples.length) this.#sent = Math.min(this.#sent, this.#samples[0].tick - 1);
  }

  at(tick: number, kind: StructKind): Fields {
    const sample = this.#sampleAt(tick);
    return sample?.kind.name === kind.name ? sample.controls : kind.fromWire(kind.toWire(kind.zero()), NOBODY);
  }

  /** How many ticks behind that one each part of the player's view was. */
  lagsAt(tick: number): number[] | undefined {
    return this.#sampleAt(tick)?.lags.map((lag) => lag / LAG_STEPS);
  }

  /** The map has changed. What was pressed in the old one is not repeated. */
  cut(): void {
    this.#samples.length = 0;
    this.#deferred.clear();
    this.#bridge.clear();
    this.#moment = null;
    this.#latched = {};
  }

  /** The new inputs, `repeats` older ones, and any unconfirmed press. Null if there is nothing to say. */
  encode(repeats: number, patienceTicks: number, mayRest: boolean): Uint8Array | null {
    const newest = this.#samples[0];
    if (!newest || newest.tick === this.#sent) return null;
    const oldestRepeat = this.#sent - repeats;
    this.#sent = newest.tick;
    if (mayRest && this.confirmedTick > this.activeTick) return null;
    const entries: unknown[] = [];
    let previous: unknown;
    for (const { tick, kind, wire, lags, pressed } of this.#samples) {
      const isRepeat = tick > oldestRepeat;
      if (kind.name !== newest.kind.name || entries.length === 3 * MAX_ENTRIES) break;
      if (!isRepeat && tick <= Math.max(this.confirmedTick, newest.tick - patienceTicks)) break;
      if (!isRepeat && !pressed) continue;
      entries.push(newest.tick - tick, lags.length > 1 ? lags : lags[0], same(wire, previous) ? null : wire);
      previous = wire;
    }
    return pack([0, this.inputs.findIndex(({ name }) => name === newest.kind.name), newest.tick, entries]);
  }
}
