import { ProtocolError } from "../errors";
import { type Word, wordOf } from "./words";

const WIDTHS = [0, 3, 5, 7, 10, 16, 32];
const RAW = 7;

/** Reads bit-packed records, low bits first. */
export class BitReader {
  #bit: number;

  constructor(
    readonly data: Uint8Array,
    position = 0,
  ) {
    this.#bit = 8 * position;
  }

  /** Every record starts with a count, which has a set bit, so trailing zeros are the end. */
  get atEnd(): boolean {
    const left = 8 * this.data.length - this.#bit;
    return left <= 0 || (left < 8 && this.data[this.data.length - 1] >> (8 - left) === 0);
  }

  #need(bits: number): void {
    if (this.#bit + bits > 8 * this.data.length) throw new ProtocolError("sent a record that is cut short");
  }

  /** At most 53 bits. */
  bits(count: number): number {
    this.#need(count);
    let value = 0;
    for (let done = 0, weight = 1; done < count; ) {
      const skip = this.#bit % 8;
      const size = Math.min(8 - skip, count - done);
      value += ((this.data[(this.#bit - skip) / 8] >> skip) & ((1 << size) - 1)) * weight;
      weight *= 1 << size;
      done += size;
      this.#bit += size;
    }
    return value;
  }

  flag(): boolean {
    return this.bits(1) === 1;
  }

  /** 1 or more, in Elias's gamma code. */
  count(): number {
    let size = 0;
    while (!this.flag()) {
      if (++size > 48) throw new ProtocolError("sent a count that is too large");
    }
    return 2 ** size + this.bits(size);
  }

  word(old: Word): Word {
    const size = this.bits(3);
    if (size === 0) return old;
    if (size === RAW) return wordOf(BigInt.asIntN(64, BigInt(this.bits(32)) | (BigInt(this.bits(32)) << 32n)));
    const code = this.bits(WIDTHS[size]);
    const change = (Math.floor(code / 2) + 1) * (code % 2 ? -1 : 1);
    if (typeof old === "number" && Number.isSafeInteger(old + change)) return old + change;
    return wordOf(BigInt(old) + BigInt(change));
  }

  bytes(): Uint8Array {
    const size = this.count() - 1;
    this.#need(8 * size);
    return Uint8Array.from({ length: size }, () => this.bits(8));
  }
}
