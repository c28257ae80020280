import type { Reason } from "../api";
import { ProtocolError } from "../errors";
import { type Bytes, fromUtf8, Reader, startsWith, utf8, Writer } from "../wire/bytes";
import { Acks } from "./acks";
import type { Channel, Mailroom } from "./channel";
import { ACK_ROOM_BYTES, CAUSES, Datagram, FRAME_HEADER_BYTES, Frame, PACKET_HEADER_BYTES } from "./constants";
import { type Receipt, Recovery } from "./recovery";

const KEEP_ALIVE_S = 1.25;
const REPLAY_WINDOW = 4096;
/** TCP and QUIC control congestion. This only keeps a large message from queueing in front of the inputs. */
const WINDOW_BYTES = 48 * 1024;
const MAX_REASON_BYTES = 256;

/** One connection, as a state machine: datagrams and time go in, datagrams and messages come out. */
export class Connection {
  /** By number. */
  channels: Channel[] = [];
  /** Those that may send while the window is full. */
  urgent: Channel[] = [];
  readonly recovery: Recovery;
  /** Set when the server closes it, or falls silent. */
  reason: Reason | null = null;
  heardAt: number;
  /** How many packets had not come when a later one did. */
  skipped = 0;
  readonly #prefix: Uint8Array;
  readonly #acks = new Acks();
  /** By sequence, modulo the window: the last one seen there. */
  readonly #seen = new Float64Array(REPLAY_WINDOW).fill(-1);
  #newest = -1;
  #askedAt: number;

  constructor(
    id: Uint8Array,
    readonly mailroom: Mailroom,
    linkIsReliable: boolean,
    now: number,
  ) {
    this.#prefix = Uint8Array.of(Datagram.DATA, ...id);
    this.recovery = new Recovery(linkIsReliable);
    this.heardAt = this.#askedAt = now;
  }

  handle(datagram: Uint8Array, now: number): void {
    if (this.reason || !startsWith(datagram, this.#prefix)) return;
    const reader = new Reader(datagram, this.#prefix.length);
    const sequence = reader.varint();
    if (sequence <= this.#newest - REPLAY_WINDOW || this.#seen[sequence % REPLAY_WINDOW] === sequence) return;
    this.#seen[sequence % REPLAY_WINDOW] = sequence;
    this.skipped += Math.max(sequence - this.#newest - 1, 0);
    this.#newest = Math.max(this.#newest, sequence);
    this.heardAt = now;
    let wantsAck = false;
    while (reader.left) {
      const frame = reader.byte();
      if (frame === Frame.PADDING) break;
      wantsAck ||= frame !== Frame.ACK;
      if (frame === Frame.ACK) {
        this.recovery.readAck(reader, now);
      } else if (frame === Frame.CLOSE) {
        this.reason = { cause: CAUSES[reader.byte()] ?? "closed", text: fromUtf8.decode(reader.sized()) };
        return;
      } else if (frame >= Frame.SEGMENT && frame <= Frame.FRAGMENT) {
        // A channel is unknown while the word that a resume succeeded is still on its way. The server sends again.
        if (!this.channels[reader.byte()]?.read(frame, reader)) return;
      } else if (frame !== Frame.PING) {
        throw new ProtocolError(`sent the unknown frame type ${frame}`);
      }
    }
    this.#acks.accept(sequence, wantsAck, now);
  }

  /** The datagrams to send. Hand in all that has arrived first: this judges the timeout. */
  poll(now: number): Bytes[] {
    const timeoutS = this.mailroom.limits.timeout_s;
    if (now - this.heardAt > timeoutS) this.reason ??= { text: `nothing heard for ${timeoutS} s`, cause: "timeout" };
    if (this.reason) return [];
    this.recovery.detectLosses(now);
    let ping = this.recovery.probeDue(now) || now - this.#askedAt >= Math.min(KEEP_ALIVE_S, timeoutS / 4);
    const datagrams: Bytes[] = [];
    for (;;) {
      const packet = this.#begin();
      const start = packet.length;
      const capacity = start + this.mailroom.payloadBytes + FRAME_HEADER_BYTES;
      const receipts: Receipt[] = [];
      for (const channel of this.urgent) channel.write(packet, capacity, receipts);
      if (this.recovery.flightBytes < WINDOW_BYTES) {
        for (const channel of this.channels) channel.write(packet, capacity, receipts);
      }
      if (ping && packet.length === start) packet.byte(Frame.PING);
      const wantsAck = packet.length > start;
      if (!wantsAck && !this.#acks.due) return datagrams;
      if (!datagrams.length) this.#acks.write(packet, capacity + ACK_ROOM_BYTES, now);
      if (wantsAck) {
        this.recovery.sent(this.recovery.nextSequence, { at: now, sizeBytes: packet.length, receipts });
        this.#askedAt = now;
      }
      datagrams.push(this.#finish(packet));
      ping = false;
    }
  }

  goodbye({ text, cause }: Reason): Bytes {
    const packet = this.#begin().byte(Frame.CLOSE).byte(CAUSES.indexOf(cause));
    return this.#finish(packet.sized(utf8.encode(text).subarray(0, MAX_REASON_BYTES)));
  }

  #begin(): Writer {
    return new Writer().bytes(this.#prefix).varint(this.recovery.nextSequence);
  }

  #finish(packet: Writer): Bytes {
    this.recovery.nextSequence++;
    return packet.finish();
  }
}

export function payloadBytes(datagramBytes: number): number {
  return datagramBytes - PACKET_HEADER_BYTES - ACK_ROOM_BYTES - FRAME_HEADER_BYTES;
}
