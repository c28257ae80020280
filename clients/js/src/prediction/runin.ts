import { clamp, dot } from "../math";
import type { FieldPart } from "../replication/layout";
import type { RealKind } from "../schema/numbers";
import { difference, moved } from "./blending";
import type { Track } from "./track";

/** It goes this many times as fast as the actor did. */
const HASTE = 2;

/**
 * The last stretch of a predicted actor that ends while its picture is still behind, as it is after a pause. Its despawn
 * waits for the picture. That goes straight to the end and does not slow down, as a fading correction would.
 */
export class RunIn {
  /** How long the picture needs to reach the place where the actor has ended. Turning is not waited for. */
  readonly ticks: number;
  readonly #ways = new Map<FieldPart, { start: number[]; way: number[] }>();

  /** `drawn` has where its fields are at the view's tick `beganAt`. */
  constructor(
    track: Track,
    drawn: [FieldPart, number[]][],
    readonly beganAt: number,
    mostTicks: number,
  ) {
    let ticks = 0;
    for (const [field, start] of drawn) {
      const kind = field.kind as RealKind;
      const [first, second, end] = [2, 1, 0].map((n) =>
        track.drawn(field, 1, Math.max(track.endedAt - n, track.first)),
      );
      const way = difference(kind, start, end);
      this.#ways.set(field, { start, way });
      if (kind.isRotation || kind.type.turn) continue;
      // The end may cut the last stride short.
      const [earlier, last] = [difference(kind, first, second), difference(kind, second, end)];
      const stride = dot(last, last) > dot(earlier, earlier) ? last : earlier;
      if (dot(stride, stride)) ticks = Math.max(ticks, dot(way, stride) / dot(stride, stride) / HASTE);
    }
    this.ticks = Math.min(ticks, mostTicks);
  }

  /** Undefined for a field that is not predicted. */
  value(field: FieldPart, viewTick: number): number[] | undefined {
    const found = this.#ways.get(field);
    const share = clamp((viewTick - this.beganAt) / this.ticks, 0, 1);
    return found && moved(field.kind as RealKind, found.start, found.way, share);
  }
}
