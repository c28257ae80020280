import { ProtocolError } from "../errors";
import { Reader, Writer } from "../wire/bytes";
import { Channel, checkSize } from "./channel";
import { FRAME_HEADER_BYTES, Frame } from "./constants";
import type { Receipt } from "./recovery";

const WINDOW_BYTES = 4 * 2 ** 20;
const MIN_SEGMENT_BYTES = 64;
const MAX_HEADER_BYTES = 8;

interface Segment {
  offset: number;
  data: Uint8Array;
}

/** A byte stream of length-prefixed messages, cut into segments. */
export class ReliableChannel extends Channel {
  // Sending. `#uncut` holds the stream from `#uncutOffset` on.
  #uncut = new Writer();
  #uncutOffset = 0;
  #cutOffset = 0;
  #ackedOffset = 0;
  readonly #ackedEarly = new Map<number, number>();
  readonly #resend: Segment[] = [];
  // Receiving.
  #receivedOffset = 0;
  readonly #early = new Map<number, Uint8Array>();
  #unread = new Writer();

  get #queuedOffset(): number {
    return this.#uncutOffset + this.#uncut.length;
  }

  override get flushed(): boolean {
    return this.#ackedOffset === this.#queuedOffset;
  }

  send(data: Uint8Array): void {
    const limits = this.mailroom.limits;
    checkSize(data.length, limits, "reliable_to_server_bytes");
    checkSize(this.#queuedOffset - this.#ackedOffset, limits, "unacknowledged_bytes");
    this.#uncut.varint(2 * data.length).bytes(data);
  }

  write(packet: Writer, capacity: number, receipts: Receipt[]): void {
    for (;;) {
      const segment = this.#next(capacity - packet.length - FRAME_HEADER_BYTES);
      if (!segment) return;
      packet.byte(Frame.SEGMENT).byte(this.number).varint(segment.offset).sized(segment.data);
      receipts.push((arrived) => (arrived ? this.#acked(segment) : this.#resend.push(segment)));
    }
  }

  #next(room: number): Segment | undefined {
    if (this.#resend.length) return this.#resend[0].data.length <= room ? this.#resend.shift() : undefined;
    const offset = this.#cutOffset;
    const waiting = Math.min(this.#queuedOffset, this.#ackedOffset + WINDOW_BYTES) - offset;
    if (waiting <= 0 || room < Math.min(waiting, MIN_SEGMENT_BYTES)) return undefined;
    this.#cutOffset += Math.min(waiting, room);
    const uncut = this.#uncut.finish();
    const end = this.#cutOffset - this.#uncutOffset;
    const data = uncut.slice(offset - this.#uncutOffset, end);
    if (2 * end >= uncut.length) {
      this.#uncut = new Writer().bytes(uncut.subarray(end));
      this.#uncutOffset = this.#cutOffset;
    }
    return { offset, data };
  }

  #acked({ offset, data }: Segment): void {
    this.#ackedEarly.set(offset, data.length);
    for (let size = this.#ackedEarly.get(this.#ackedOffset); size; size = this.#ackedEarly.get(this.#ackedOffset)) {
      this.#ackedEarly.delete(this.#ackedOffset);
      this.#ackedOffset += size;
    }
  }

  read(frame: number, reader: Reader): boolean {
    if (frame !== Frame.SEGMENT) this.unexpected(frame);
    const offset = reader.varint();
    const data = reader.sized();
    if (offset > this.#receivedOffset + WINDOW_BYTES) throw new ProtocolError("sent reliable data beyond the window");
    if (offset >= this.#receivedOffset && data.length) this.#early.set(offset, data);
    for (let next = this.#early.get(this.#receivedOffset); next; next = this.#early.get(this.#receivedOffset)) {
      this.#early.delete(this.#receivedOffset);
      this.#receivedOffset += next.length;
      this.#unread.bytes(next);
    }
    this.#deliver();
    return true;
  }

  #deliver(): void {
    const reader = new Reader(this.#unread.finish());
    let start = 0;
    while (holdsHeader(reader)) {
      const header = reader.varint();
      if (header % 2) throw new ProtocolError("sent a message by a side channel that this client never opened");
      checkSize(header / 2, this.mailroom.limits, "reliable_to_client_bytes", ProtocolError);
      if (header / 2 > reader.left) break;
      this.mailroom.inbox.push([this.name, reader.take(header / 2)]);
      start = reader.position;
    }
    if (start) this.#unread = new Writer().bytes(reader.data.subarray(start));
  }
}

function holdsHeader({ data, position, left }: Reader): boolean {
  return left >= MAX_HEADER_BYTES || data.subarray(position).some((byte) => byte < 0x80);
}
