import { ProtocolError } from "../errors";
import { sorted } from "../math";
import { type Reader, Writer } from "../wire/bytes";
import { Channel, checkSize } from "./channel";
import { FRAME_HEADER_BYTES, Frame } from "./constants";

const QUEUE_BYTES = 256 * 1024;
const MIN_FRAGMENT_BYTES = 128;
const PARTIAL_MESSAGES = 8;

/** Messages that arrive whole or not at all. */
export class UnreliableChannel extends Channel {
  /** Never deliver a message after a later one. */
  newestOnly = false;
  /** On a tracked channel: takes a message in the middle of its packet, and says whether it may be acknowledged. */
  accept: ((data: Uint8Array) => boolean) | null = null;
  #queue: { number: number; data: Uint8Array; written: number }[] = [];
  #queueBytes = 0;
  #nextNumber = 0;
  #newestReceived = -1;
  readonly #partial = new Map<number, Map<number, Uint8Array>>();

  send(data: Uint8Array): void {
    checkSize(data.length, this.mailroom.limits, "unreliable_bytes");
    while (this.#queueBytes > QUEUE_BYTES) this.#dequeue();
    this.#queue.push({ number: this.#nextNumber++, data, written: 0 });
    this.#queueBytes += data.length + FRAME_HEADER_BYTES;
  }

  #dequeue(): void {
    this.#queueBytes -= (this.#queue.shift()?.data.length ?? 0) + FRAME_HEADER_BYTES;
  }

  write(packet: Writer, capacity: number): void {
    while (this.#queue.length) {
      const message = this.#queue[0];
      const { number, data, written } = message;
      const room = capacity - packet.length - FRAME_HEADER_BYTES;
      const whole = data.length <= this.mailroom.payloadBytes;
      const size = whole ? data.length : Math.min(data.length - written, Math.max(room, MIN_FRAGMENT_BYTES));
      if (size > room) return;
      packet.byte(whole ? Frame.MESSAGE : Frame.FRAGMENT).byte(this.number);
      if (this.newestOnly || !whole) packet.varint(number);
      if (!whole) packet.varint(data.length).varint(written);
      packet.sized(data.subarray(written, written + size));
      message.written += size;
      if (message.written === data.length) this.#dequeue();
    }
  }

  read(frame: number, reader: Reader): boolean {
    if (frame === Frame.MESSAGE) return this.#deliver(this.newestOnly ? reader.varint() : 0, reader.sized());
    if (frame !== Frame.FRAGMENT) this.unexpected(frame);
    const [number, total, offset, data] = [reader.varint(), reader.varint(), reader.varint(), reader.sized()];
    checkSize(total, this.mailroom.limits, "unreliable_bytes", ProtocolError);
    if (offset + data.length > total) throw new ProtocolError("sent a fragment that does not fit its message");
    const parts = this.#partial.get(number) ?? new Map<number, Uint8Array>();
    this.#partial.set(number, parts.set(offset, data));
    if ([...parts.values()].reduce((sum, part) => sum + part.length, 0) < total) {
      for (const oldest of [...this.#partial.keys()].slice(0, -PARTIAL_MESSAGES)) this.#partial.delete(oldest);
      return true;
    }
    this.#partial.delete(number);
    const message = new Writer();
    for (const start of sorted(parts.keys())) message.bytes(parts.get(start) as Uint8Array);
    return this.#deliver(number, message.finish());
  }

  #deliver(number: number, data: Uint8Array): boolean {
    if (this.accept) return this.accept(data);
    if (!this.newestOnly || number > this.#newestReceived) this.mailroom.inbox.push([this.name, data]);
    this.#newestReceived = Math.max(this.#newestReceived, number);
    return true;
  }
}
