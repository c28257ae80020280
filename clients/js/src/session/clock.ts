import { ProtocolError } from "../errors";
import { clamp, remember, sorted } from "../math";
import { viewOf, Writer } from "../wire/bytes";

const SAMPLES = 16;
const EAGER_SAMPLES = 6;
const EAGER_INTERVAL_S = 0.05;
const INTERVAL_S = 1;
const SLEW = 0.02;
const FAR_OFF_S = 0.25;

/** The server's time. It never goes backwards, and trusts the quickest round trips, since a delay only ever adds. */
export class Clock {
  #samples: { rttS: number; offsetS: number }[] = [];
  #targetS: number;
  #offsetS: number;
  #askedAt = -Infinity;
  #readAt: number;

  constructor(serverTimeS: number, now: number) {
    this.#targetS = this.#offsetS = serverTimeS - now;
    this.#readAt = now;
  }

  /** The request to send, if one is due. */
  ask(now: number): Uint8Array | null {
    if (now - this.#askedAt < (this.#samples.length < EAGER_SAMPLES ? EAGER_INTERVAL_S : INTERVAL_S)) return null;
    this.#askedAt = now;
    const request = new Writer();
    request.view(8).setFloat64(0, now, true);
    return request.finish();
  }

  answer(data: Uint8Array, now: number): void {
    if (data.length !== 16) throw new ProtocolError("sent a malformed clock sample");
    const [askedAt, serverTimeS] = [0, 8].map((at) => viewOf(data).getFloat64(at, true));
    const sample = { rttS: now - askedAt, offsetS: serverTimeS - (askedAt + now) / 2 };
    // No delay could explain this: one of the clocks has jumped, as when a laptop wakes.
    if (Math.abs(sample.offsetS - this.#targetS) > sample.rttS / 2 + FAR_OFF_S) this.#samples = [];
    remember(this.#samples, sample, SAMPLES);
    const quickest = [...this.#samples].sort((a, b) => a.rttS - b.rttS).slice(0, Math.max(this.#samples.length / 3, 1));
    this.#targetS = sorted(quickest.map(({ offsetS }) => offsetS))[quickest.length >> 1];
    if (this.#samples.length === 1) this.#offsetS = Math.max(this.#offsetS, this.#targetS);
  }

  timeS(now: number): number {
    const errorS = this.#targetS - this.#offsetS;
    const reachS = (now - this.#readAt) * (errorS < -FAR_OFF_S ? 0.9 : SLEW);
    this.#offsetS += errorS > FAR_OFF_S ? errorS : clamp(errorS, -reachS, reachS);
    this.#readAt = now;
    return now + this.#offsetS;
  }
}
