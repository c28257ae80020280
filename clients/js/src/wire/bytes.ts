import { ProtocolError } from "../errors";

export type Bytes = Uint8Array<ArrayBuffer>;

export const utf8 = new TextEncoder();
export const fromUtf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function fromHex(hex: string): Bytes {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

export function startsWith(data: Uint8Array, prefix: Uint8Array): boolean {
  return prefix.every((byte, at) => data[at] === byte);
}

export function viewOf(data: Uint8Array): DataView {
  return new DataView(data.buffer, data.byteOffset, data.length);
}

export class Writer {
  length = 0;
  #data = new Uint8Array(64);

  #reserve(count: number): number {
    if (this.length + count > this.#data.length) {
      const larger = new Uint8Array(Math.max(2 * this.#data.length, this.length + count));
      larger.set(this.#data);
      this.#data = larger;
    }
    this.length += count;
    return this.length - count;
  }

  byte(value: number): this {
    const at = this.#reserve(1);
    this.#data[at] = value;
    return this;
  }

  bytes(data: Uint8Array): this {
    const at = this.#reserve(data.length);
    this.#data.set(data, at);
    return this;
  }

  /** Room for a number of fixed size. */
  view(count: number): DataView {
    const at = this.#reserve(count);
    return new DataView(this.#data.buffer, at, count);
  }

  /** Seven bits a byte, low bits first. Arithmetic, because JavaScript's shifts stop at 32 bits. */
  varint(value: number): this {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.byte((rest % 0x80) + 0x80);
    return this.byte(rest);
  }

  /** The length, then the bytes. */
  sized(data: Uint8Array): this {
    return this.varint(data.length).bytes(data);
  }

  finish(): Bytes {
    return this.#data.subarray(0, this.length);
  }
}

export class Reader {
  constructor(
    readonly data: Uint8Array,
    public position = 0,
  ) {}

  get left(): number {
    return this.data.length - this.position;
  }

  byte(): number {
    if (this.left < 1) throw new ProtocolError("sent a frame that is cut short");
    return this.data[this.position++];
  }

  take(count: number): Uint8Array {
    if (count > this.left) throw new ProtocolError("sent a frame that is cut short");
    this.position += count;
    return this.data.subarray(this.position - count, this.position);
  }

  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 56; shift += 7) {
      const byte = this.byte();
      value += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return value;
    }
    throw new ProtocolError("sent a number longer than 8 bytes");
  }

  sized(): Uint8Array {
    return this.take(this.varint());
  }
}

export function toHex(data: Uint8Array): string {
  return Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
