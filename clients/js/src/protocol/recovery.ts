import { ProtocolError } from "../errors";
import { remember } from "../math";
import type { Reader } from "../wire/bytes";
import { DELAY_UNITS_S } from "./constants";

const PEER_DELAY_S = 0.06;
const MAX_PROBE_INTERVAL_S = 0.5;
const RECENT_SAMPLES = 64;
const LOSS_MEMORY = 0.995;
/** A packet is given up early, to resend its data. It counts as lost if its ack stays away this much longer. */
const GRACE_S = 1.5;
const MAX_GIVEN_UP = 1024;

/** Told whether the packet that carried something arrived. */
export type Receipt = (arrived: boolean) => void;

interface Sent {
  at: number;
  sizeBytes: number;
  receipts: Receipt[];
}

/** What is in flight, what arrived and what is lost. */
export class Recovery {
  nextSequence = 0;
  flightBytes = 0;
  rttS = 0.2;
  jitterS = 0;
  #variationS = 0.1;
  #latestS = -1;
  readonly #recentS: number[] = [];
  /** Those that ask for an ack, oldest first. */
  readonly #flight = new Map<number, Sent>();
  /** When each was sent, for those that may yet turn out to be late. Oldest first. */
  readonly #givenUp = new Map<number, number>();
  #largestAcked = -1;
  #waitingSince = 0;
  #probes = 0;
  #lost = 0;
  #settled = 0;

  constructor(readonly linkIsReliable: boolean) {}

  get loss(): number {
    return this.#settled ? this.#lost / this.#settled : 0;
  }

  get isMeasured(): boolean {
    return this.#latestS >= 0;
  }

  /** Of the last few. A gap in the link swells the mean for seconds after it has passed. */
  get leastRttS(): number {
    return Math.min(this.rttS, ...this.#recentS);
  }

  sent(sequence: number, packet: Sent): void {
    if (!this.#flight.size) this.#waitingSince = packet.at;
    this.#flight.set(sequence, packet);
    this.flightBytes += packet.sizeBytes;
  }

  readAck(reader: Reader, now: number): void {
    const largest = reader.varint();
    const delayS = reader.varint() / DELAY_UNITS_S;
    if (largest >= this.nextSequence) throw new ProtocolError("acknowledged a packet that was never sent");
    const newest = this.#flight.get(largest);
    let first = largest + 1;
    for (let count = reader.byte(); count > 0; count--) {
      const last = first - 1 - reader.varint();
      first = last - reader.varint();
      for (const sequence of this.#flight.keys()) {
        if (sequence > last) break;
        if (sequence >= first) this.#settle(sequence, true);
      }
      for (const sequence of this.#givenUp.keys()) {
        if (sequence > last) break;
        if (sequence >= first && this.#givenUp.delete(sequence)) this.#count(true);
      }
    }
    if (largest <= this.#largestAcked) return;
    this.#largestAcked = largest;
    this.#waitingSince = now;
    this.#probes = 0;
    if (newest) this.#measure(Math.max(now - newest.at - delayS, 0));
  }

  #measure(sampleS: number): void {
    if (this.#latestS < 0) {
      this.rttS = sampleS;
      this.#variationS = sampleS / 2;
    } else {
      this.#variationS += (Math.abs(sampleS - this.rttS) - this.#variationS) / 4;
      this.rttS += (sampleS - this.rttS) / 8;
      this.jitterS += (Math.min(Math.abs(sampleS - this.#latestS), 0.1) - this.jitterS) / 16;
    }
    this.#latestS = sampleS;
    remember(this.#recentS, sampleS, RECENT_SAMPLES);
  }

  #settle(sequence: number, arrived: boolean): void {
    const packet = this.#flight.get(sequence) as Sent;
    this.#flight.delete(sequence);
    this.flightBytes -= packet.sizeBytes;
    if (arrived) this.#count(true);
    else this.#givenUp.set(sequence, packet.at);
    for (const receipt of packet.receipts) receipt(arrived);
  }

  #count(arrived: boolean): void {
    this.#settled = this.#settled * LOSS_MEMORY + 1;
    this.#lost = this.#lost * LOSS_MEMORY + (arrived ? 0 : 1);
  }

  /** A packet is lost once a later one has arrived and reordering no longer explains it. */
  detectLosses(now: number): void {
    const patienceS = Math.max(this.rttS, this.#latestS) * 1.125 + 2 * this.jitterS + 0.002;
    for (const [sequence, packet] of this.#flight) {
      if (sequence > this.#largestAcked || now - packet.at <= patienceS) break;
      this.#settle(sequence, false);
    }
    for (const [sequence, at] of this.#givenUp) {
      const overtaken = sequence < this.#largestAcked;
      if (this.#givenUp.size <= MAX_GIVEN_UP && !(overtaken && now - at > patienceS + GRACE_S)) break;
      this.#givenUp.delete(sequence);
      if (overtaken) this.#count(false);
    }
  }

  /** Whether acks are overdue. Nothing overtakes a lost last packet, so it takes a timer to find it. */
  probeDue(now: number): boolean {
    const waitS = this.rttS + 4 * this.#variationS + PEER_DELAY_S;
    const backedOffS = Math.max(waitS, Math.min(waitS * 2 ** this.#probes, MAX_PROBE_INTERVAL_S));
    if (!this.#flight.size || now - this.#waitingSince < backedOffS) return false;
    this.#waitingSince = now;
    this.#probes++;
    if (!this.linkIsReliable) this.giveUp(2);
    return true;
  }

  /** Stop waiting for the oldest packets in flight. */
  giveUp(count = this.#flight.size): void {
    for (const sequence of [...this.#flight.keys()].slice(0, count)) this.#settle(sequence, false);
  }
}
