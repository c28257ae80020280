import { clamp, dot, sorted } from "../math";
import type { FieldPart } from "../replication/layout";
import type { RealKind } from "../schema/numbers";
import { blend, difference, moved } from "./blending";

/** The way ahead of an actor that is predicted no longer. */
export class Forecast {
  /** `paths` has each predicted smooth field, in the first tick and those after it. */
  constructor(
    readonly firstTick: number,
    readonly paths: Map<FieldPart, number[][]>,
  ) {}

  #at(field: FieldPart, tick: number): number[] {
    const path = this.paths.get(field) as number[][];
    const at = clamp(tick - this.firstTick, 0, path.length - 1);
    return blend(field.kind as RealKind, path[Math.floor(at)], path[Math.ceil(at)], at % 1);
  }

  /** How far after a tick it is nearest to where it was drawn. That is less if the prediction was behind. */
  leadOf(drawn: (field: FieldPart) => number[] | undefined, tick: number, mostTicks: number): number {
    let [best, least] = [mostTicks, Infinity];
    for (let lead = mostTicks; lead >= 0; lead--) {
      let squared = 0;
      for (const field of this.paths.keys()) {
        const value = drawn(field);
        const gap = value ? difference(field.kind as RealKind, value, this.#at(field, tick + lead)) : [];
        squared += dot(gap, gap);
      }
      if (squared < least) [best, least] = [lead, squared];
    }
    return best;
  }

  /** A field so many ticks after one for which it is `known`. What the forecast has wrong there is made up for. */
  aheadOf(field: FieldPart, known: number[], tick: number, leadTicks: number): number[] {
    if (!this.paths.has(field) || tick + leadTicks <= this.firstTick) return known;
    const kind = field.kind as RealKind;
    const ahead = this.#at(field, tick + leadTicks);
    if (tick <= this.firstTick) return ahead;
    const value = moved(kind, ahead, difference(kind, this.#at(field, tick), known), 1);
    if (kind.isRotation || kind.type.turn) return value;
    // But not beyond both, where there may be a floor.
    return value.map((each, axis) => sorted([known[axis], each, ahead[axis]])[1]);
  }
}
