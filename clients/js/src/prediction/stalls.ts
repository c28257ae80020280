import { type History, linkOf } from "../replication/history";
import { LAG_STEPS } from "./lags";

const MOST_KEPT = 32;
const MOST_TOLD = 6;

/**
 * Times at which the picture ran out of updates. The view's tick goes on in a stall, but an actor that was moving waits
 * where it was last known to be, and then catches up. A rewind allows for that, on both sides.
 */
export class Stalls {
  /** Newest first: the newest tick that had arrived, and how far the view got past it, in LAG_STEPS. */
  readonly #stalls: [tick: number, steps: number][] = [];
  /** How long an actor takes to catch up. */
  readonly #fadeSteps: number;

  constructor(fadeTicks: number) {
    this.#fadeSteps = Math.round(fadeTicks * LAG_STEPS);
  }

  /** In each frame. */
  note(newestTick: number, viewTick: number): void {
    if (viewTick <= newestTick || newestTick < 0) return;
    const stall: [number, number] = [newestTick, Math.round((viewTick - newestTick) * LAG_STEPS)];
    this.#stalls.splice(0, Number(this.#stalls[0]?.[0] === newestTick), stall);
    this.#stalls.splice(MOST_KEPT);
  }

  beganSince(tick: number): boolean {
    return this.#stalls[0]?.[0] > tick - this.#fadeSteps / LAG_STEPS;
  }

  /** Of those that bear on a picture from that tick on. */
  message(since: number): unknown[] | undefined {
    const told = this.#stalls.filter(([tick, steps]) => tick + (steps + this.#fadeSteps) / LAG_STEPS >= since);
    return told.length ? [told.slice(0, MOST_TOLD).flat(), this.#fadeSteps, 0] : undefined;
  }

  /** The tick at which an actor was drawn when the view was at `at`. */
  moment(history: History, at: number): number {
    const { interval } = linkOf(history.newest);
    let [moment, share, later, knownUntil] = [at, 1, at, at];
    for (const [tick, steps] of this.#stalls.filter(([each]) => each < at).slice(0, MOST_TOLD)) {
      const ended = Math.min(tick + steps / LAG_STEPS, later);
      const since = (later - ended) * LAG_STEPS;
      if (since > 1) share *= Math.max(1 - since / this.#fadeSteps, 0) ** 2;
      if (!share) break;
      const position = history.find(tick);
      const [old, next] = [history.versions[position], history.versions[position + 1]];
      if (old) {
        const missedFrom =
          old.heldUntil > old.tick ? Math.max(old.tick, (next?.tick ?? Infinity) - interval) : old.tick;
        moment -= share * Math.max(Math.min(ended - interval + 1, knownUntil) - missedFrom, 0);
      }
      [later, knownUntil] = [ended, tick];
    }
    return moment;
  }
}
