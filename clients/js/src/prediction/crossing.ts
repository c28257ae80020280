import { dot } from "../math";
import type { FieldPart } from "../replication/layout";
import type { RealKind } from "../schema/numbers";
import { difference, moved } from "./blending";
import { Fade } from "./fade";
import type { Forecast } from "./forecast";

/**
 * An actor on its way from one timeline to the other. One that has become predicted has a known path up to the present,
 * so it is drawn on that, catching up in time. One that is predicted no longer is drawn on a forecast of its path, falling
 * back in time. Where the two disagree, it is drawn on the line from where it was to where it is.
 */
export class Crossing {
  /** How many ticks behind the predicted present it is drawn. */
  readonly lag: Fade;
  /** How many ticks ahead of its delayed timeline it is drawn, and on what. */
  ahead?: { lead: Fade; forecast: Forecast };
  /** Where each field was drawn, and what is still hidden of the way from there to its path. */
  readonly #gaps = new Map<FieldPart, { drawn: number[]; fade: Fade }>();

  /** A change of update rate is not `isBounded`: the actor would halt each time that it is sent less often. */
  constructor(
    lagTicks: number,
    durationS: number,
    readonly isBounded: boolean,
  ) {
    this.lag = new Fade([lagTicks], durationS);
  }

  hide(field: FieldPart, drawn: number[], offset: number[]): void {
    this.#gaps.set(field, { drawn, fade: new Fade(offset, this.lag.durationS) });
  }

  /** False once it is over. */
  advance(elapsedS: number): boolean {
    for (const { fade } of this.#gaps.values()) fade.advance(elapsedS);
    this.ahead?.lead.advance(elapsedS);
    return this.lag.advance(elapsedS);
  }

  value(field: FieldPart, onPath: number[]): number[] {
    const gap = this.#gaps.get(field);
    if (!gap) return onPath;
    const kind = field.kind as RealKind;
    // What spins comes round to where it was drawn again, and has no floor to go through.
    if (!this.isBounded || kind.isRotation || kind.type.turn) return moved(kind, onPath, gap.fade.offset, 1);
    const back = difference(kind, onPath, gap.drawn);
    const along = dot(gap.fade.offset, back);
    return along > 0 ? moved(kind, onPath, back, Math.min(along / dot(back, back), 1)) : onPath;
  }
}
