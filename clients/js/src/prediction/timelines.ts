/**
 * A client lives at two times, both in ticks. It predicts ahead by the lead, so that each input arrives just before
 * its tick. It draws others behind by the delay, so that the next update is there before it is needed.
 */

import { clamp, remember, sorted } from "../math";

export const FAR_OFF_S = 0.15;
const DILATION = 0.04;
const HURRIED_DILATION = 0.5;

const LEAD_REPORTS = 40;
const RECENT_REPORTS = 8;
const LEAD_MARGIN_TICKS = 0.75;
const MAX_BUFFER_S = 0.25;

const DELAY_WINDOW_S = 2;
const LATE_SHARE = 0.05;
const DELAY_MARGIN_TICKS = 1.5;
const MAX_DELAY_BUFFER_S = 0.3;

const GAP_WINDOW = 300;
const RECENT_SPACINGS = 5;
/** A longer run of missing updates is taken for a rest or an outage, which no delay should cover. */
const MOST_LOST = 3;
const MAX_GAP_S = 0.2;

/** A fractional tick that follows the clock at an offset. It runs a little fast or slow, and never backwards. */
export class Timeline {
  offset = 0;
  tick = 0;
  #clockTick: number | null = null;

  /** If it has to gain more than `leapS`, it does so at once. */
  constructor(
    readonly tickS: number,
    readonly leapS: number,
  ) {}

  advance(clockTick: number, target: number): void {
    const errorS = (target - this.offset) * this.tickS;
    if (this.#clockTick === null || errorS > this.leapS) {
      this.offset = target;
    } else {
      const reach = (clockTick - this.#clockTick) * (Math.abs(errorS) > FAR_OFF_S ? HURRIED_DILATION : DILATION);
      this.offset += clamp(target - this.offset, -reach, reach);
    }
    this.#clockTick = clockTick;
    this.tick = Math.max(this.tick, clockTick + this.offset);
  }
}

/** How far ahead to run, from the server's reports of when inputs arrived. */
export class Lead {
  #needs: number[] = [];
  #need: number | null = null;

  constructor(readonly tickS: number) {}

  /** `need` is the lead with which the latest of some inputs would have been just in time. */
  report(need: number): void {
    remember(this.#needs, need, LEAD_REPORTS);
    const recent = this.#needs.slice(-RECENT_REPORTS);
    if (Math.max(...recent) < (this.#need ?? 0) - FAR_OFF_S / this.tickS) this.#needs = recent;
    // One stall or spike is no reason to lag for the next ten seconds.
    this.#need = sorted(this.#needs).at(this.#needs.length > RECENT_REPORTS ? -2 : -1) ?? need;
  }

  target(rttS: number, jitterS: number): number {
    const oneWay = rttS / 2 / this.tickS;
    const need = this.#need ?? oneWay + (2 * jitterS) / this.tickS + 1;
    return clamp(need, oneWay, oneWay + Math.max(MAX_BUFFER_S / this.tickS, 2)) + LEAD_MARGIN_TICKS;
  }
}

/** How far behind to draw, from how late the server's updates arrive and how many are lost. */
export class Delay {
  readonly #lateness: number[] = [];
  readonly #spacings: number[] = [];
  /** How many were missing before each recent update. */
  readonly #runs: number[] = [];
  #newest = 0;
  #target = 0;
  #arrivedAt = -Infinity;

  constructor(readonly tickS: number) {}

  /** The update that was made at `tick` has been read. */
  arrived(clockTick: number, tick: number): void {
    this.#arrivedAt = clockTick;
    remember(this.#lateness, clockTick - tick, Math.max(DELAY_WINDOW_S / this.tickS, 16));
    const ranked = sorted(this.#lateness);
    const usual = ranked[ranked.length >> 1];
    const worst = ranked[ranked.length - 1 - Math.floor(ranked.length * LATE_SHARE)];
    const needed = worst + this.#gapTicks(tick);
    this.#target = Math.min(needed, usual + MAX_DELAY_BUFFER_S / this.tickS) + DELAY_MARGIN_TICKS;
  }

  /** How much further behind the picture must be, to reach across the updates that are lost in a row. */
  #gapTicks(tick: number): number {
    remember(this.#spacings, tick - this.#newest, RECENT_SPACINGS);
    this.#newest = tick;
    // A spacing is judged by those on both sides of it, so that a change of pace is not taken for a loss.
    const middle = this.#spacings.length >> 1;
    const [spacing, median] = [this.#spacings[middle], sorted(this.#spacings)[middle]];
    const isSteady = median > 0 && 2 * this.#spacings.filter((each) => each === median).length > RECENT_SPACINGS;
    const usual = isSteady ? median : 1;
    const lost = Math.floor((spacing - 1) / usual);
    if (spacing >= usual && lost <= MOST_LOST) remember(this.#runs, lost, GAP_WINDOW);
    const losses = this.#runs.filter((run) => run > 0);
    if (3 * losses.length > this.#runs.length) return 0; // This world changes at no steady pace.
    // One gap is no reason to lag for the next ten seconds.
    return Math.min((sorted(losses).at(-2) ?? 0) * usual, MAX_GAP_S / this.tickS);
  }

  target(clockTick: number, rttS: number, jitterS: number): number {
    if ((clockTick - this.#arrivedAt) * this.tickS <= DELAY_WINDOW_S) return this.#target;
    // The link may have changed since the last update.
    return (rttS / 2 + Math.min(2 * jitterS, MAX_DELAY_BUFFER_S)) / this.tickS + 2;
  }
}
