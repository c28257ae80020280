import { dot } from "../math";
import { type History, linkOf } from "../replication/history";
import type { FieldPart } from "../replication/layout";
import { same } from "../schema/kind";
import type { RealKind } from "../schema/numbers";
import { difference, interpolate, moved } from "./blending";

/** Of one field, as of the last frame in which it was drawn. */
interface Drawn {
  at: number;
  /** What the history gave then. */
  sample: number[];
  teleports: number;
  interval: number;
  /** With which the fade began, and the tick at which it is over. */
  offset: number[];
  fadedAt: number;
}

/**
 * Where an actor that is not predicted is drawn: as its history says, but without the jumps that late updates make.
 * An update that comes after the picture has passed its tick changes where the actor should have been in the last frame.
 * The difference is kept as an offset, which fades. So an actor that had to wait for news catches up along its way.
 */
export class Interpolator {
  readonly #drawn = new WeakMap<History, Map<FieldPart, Drawn>>();

  constructor(readonly fadeTicks: number) {}

  value(history: History, field: FieldPart, at: number): number[] {
    const kind = field.kind as RealKind;
    const { interval } = linkOf(history.newest);
    const { teleports } = linkOf(history.versions[Math.max(history.find(at - interval + 1), 0)]);
    const sample = interpolate(history, field, at);
    const now: Drawn = { at, sample, teleports, interval, offset: sample.map(() => 0), fadedAt: 0 };
    const fields = this.#drawn.get(history) ?? new Map<FieldPart, Drawn>();
    const last = fields.get(field);
    this.#drawn.set(history, fields.set(field, now));
    if (last?.teleports !== teleports || at < last.at) return sample;

    // Another interval is a change of timeline, which is hidden as such.
    const revised = last.interval === interval ? interpolate(history, field, last.at) : last.sample;
    if (!same(revised, last.sample)) {
      last.offset = difference(kind, revised, this.#shown(kind, last));
      Object.assign(last, { sample: revised, fadedAt: last.at + this.fadeTicks });
    }
    // A rotation is the same with all its signs changed.
    const sign = kind.isRotation && dot(sample, last.sample) < 0 ? -1 : 1;
    Object.assign(now, { offset: last.offset.map((component) => sign * component), fadedAt: last.fadedAt });
    return this.#shown(kind, now);
  }

  /** The offset only ever falls, so the actor is never carried past the place where it stopped. */
  #shown(kind: RealKind, { at, sample, offset, fadedAt }: Drawn): number[] {
    return fadedAt > at ? moved(kind, sample, offset, ((fadedAt - at) / this.fadeTicks) ** 2) : sample;
  }
}
