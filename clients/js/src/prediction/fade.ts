/**
 * An offset that is added to what is drawn, on its way to zero. It starts at the rate that it is given and arrives with
 * none, so the drawn path has no corner at either end.
 */
export class Fade {
  #leftS: number;

  constructor(
    readonly first: number[],
    readonly durationS: number,
    readonly firstRate: number[] = first.map(() => 0),
  ) {
    this.#leftS = durationS;
  }

  /** False once it is over. */
  advance(elapsedS: number): boolean {
    this.#leftS = Math.max(this.#leftS - elapsedS, 0);
    return this.#leftS > 0;
  }

  #mix(ofFirst: number, ofRate: number): number[] {
    return this.first.map((value, axis) => value * ofFirst + this.firstRate[axis] * ofRate);
  }

  get offset(): number[] {
    const left = this.#leftS / this.durationS;
    return this.#mix(left ** 3 * (4 - 3 * left), (this.durationS - this.#leftS) * left ** 3);
  }

  /** Per second. */
  get rate(): number[] {
    const left = this.#leftS / this.durationS;
    return this.#mix((-12 * (1 - left) * left ** 2) / this.durationS, left ** 2 * (4 * left - 3));
  }
}
