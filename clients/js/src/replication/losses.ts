const MOST_KEPT = 32;
/** Lost packets that no update follows so soon held no state, or it would have been sent again. */
const RESENT_WITHIN_S = 0.5;

/**
 * Where in the run of updates the client has missed packets. An actor that rested, and has moved by some update, normally
 * set off just before it. If packets are missing there, it may have set off earlier, by as many updates.
 */
export class Losses {
  /** Newest first: the first and the last tick whose updates may be missing, and how many packets are. */
  #gaps: { first: number; last: number; count: number }[] = [];
  #skipped = 0;
  #unplaced = 0;
  #newestTick = 0;
  #noticedAt = -Infinity;

  restart(): void {
    this.#gaps = [];
    this.#unplaced = this.#newestTick = 0;
  }

  /** `skipped` is the connection's total, which a new connection starts again. */
  count(skipped: number, now: number): void {
    if (now - this.#noticedAt > RESENT_WITHIN_S) this.#unplaced = 0;
    if (skipped > this.#skipped) {
      this.#unplaced += skipped - this.#skipped;
      this.#noticedAt = now;
    }
    this.#skipped = skipped;
  }

  /** An update that is newer than all before it, after its packet has been counted. */
  arrived(tick: number): void {
    if (this.#unplaced) {
      this.#gaps.unshift({ first: this.#newestTick, last: tick - 1, count: this.#unplaced });
      this.#gaps.splice(MOST_KEPT);
    }
    this.#newestTick = tick;
    this.#unplaced = 0;
  }

  /** When an actor left its rest, if the first that is known of that is a version of this tick. */
  setOff(tick: number, interval: number): number {
    let began = tick - interval;
    for (const { first, last, count } of this.#gaps) {
      if (last < began) break;
      if (first <= began) began = Math.max(began - count * interval, first - interval);
    }
    return began;
  }
}
