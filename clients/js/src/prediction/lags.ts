import { remember } from "../math";

export const LAG_STEPS = 64;
const TOLERANCE_STEPS = 1;
const REPEATS = 4;
const REFRESH_S = 1;
const MOST_CHANGES = 512;

/**
 * How far behind the predicted actors the others are drawn. A `step` rewinds by this, on both sides: an input says what
 * its player saw when they acted, but a projectile meets its target in a later picture.
 */
export class StepLags {
  /** Oldest first. The lag changes slowly, so the server is told only when it does. */
  readonly #changes: [since: number, steps: number][] = [];
  #tick = 0;
  #toldTick = 0;
  #tellingsLeft = 0;

  constructor(readonly tickS: number) {}

  /** In ticks. */
  at(tick: number): number {
    let at = this.#changes.length - 1;
    while (at >= 0 && this.#changes[at][0] > tick) at--;
    return (this.#changes[at]?.[1] ?? 0) / LAG_STEPS;
  }

  note(tick: number, lagTicks: number): void {
    const steps = Math.max(Math.round(lagTicks * LAG_STEPS), 0);
    this.#tick = tick;
    if (Math.abs(steps - (this.#changes.at(-1)?.[1] ?? Infinity)) <= TOLERANCE_STEPS) return;
    remember(this.#changes, [tick, steps], MOST_CHANGES);
    this.#tellingsLeft = REPEATS;
  }

  /** What to tell the server, at most once a tick. */
  poll(isNeeded: boolean): [since: number, steps: number] | undefined {
    if (!isNeeded) this.#tellingsLeft = REPEATS;
    const isDue = this.#tellingsLeft || (this.#tick - this.#toldTick) * this.tickS >= REFRESH_S;
    if (!isNeeded || !isDue || this.#tick === this.#toldTick) return undefined;
    this.#toldTick = this.#tick;
    this.#tellingsLeft = Math.max(this.#tellingsLeft - 1, 0);
    return this.#changes.at(-1);
  }
}
