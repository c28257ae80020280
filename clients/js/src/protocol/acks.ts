import { clamp } from "../math";
import type { Writer } from "../wire/bytes";
import { DELAY_UNITS_S, Frame } from "./constants";

const MAX_RANGES = 127;
/** Acks get lost too, so a range is reported this often before it is forgotten. */
const REPEATS = 5;

/** Which of the server's packets were accepted. */
export class Acks {
  due = false;
  /** Newest first. */
  #ranges: { first: number; last: number; reports: number }[] = [];
  #newestAt = 0;

  accept(sequence: number, wantsAck: boolean, now: number): void {
    let at = this.#ranges.findIndex((range) => range.first < sequence);
    if (at < 0) at = this.#ranges.length;
    if (at === 0) this.#newestAt = now;
    if (this.#ranges[at]?.last === sequence - 1) Object.assign(this.#ranges[at], { last: sequence, reports: 0 });
    else this.#ranges.splice(at, 0, { first: sequence, last: sequence, reports: 0 });
    this.#ranges.splice(MAX_RANGES);
    this.due ||= wantsAck;
  }

  /** Add an ACK frame with as many of the newest ranges as fit. */
  write(packet: Writer, capacity: number, now: number): void {
    this.due = false;
    if (!this.#ranges.length) return;
    const largest = this.#ranges[0].last;
    const delay = clamp(Math.floor((now - this.#newestAt) * DELAY_UNITS_S), 0, 0x1fffff);
    const countAt = packet.byte(Frame.ACK).varint(largest).varint(delay).byte(0).length - 1;
    let above = largest + 1;
    for (const range of this.#ranges) {
      const before = packet.length;
      if (packet.varint(above - range.last - 1).varint(range.last - range.first).length > capacity) {
        packet.length = before;
        break;
      }
      above = range.first;
      range.reports++;
      packet.finish()[countAt]++;
    }
    this.#ranges = this.#ranges.filter((range, at) => at === 0 || range.reports < REPEATS);
  }
}
