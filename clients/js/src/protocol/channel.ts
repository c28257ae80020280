import { LimitError, ProtocolError } from "../errors";
import type { Reader, Writer } from "../wire/bytes";
import type { Limits } from "./constants";
import type { Receipt } from "./recovery";

/** What the channels of one session share. */
export interface Mailroom {
  readonly limits: Limits;
  /** The largest payload that fits in one datagram. */
  readonly payloadBytes: number;
  readonly inbox: [channel: string, data: Uint8Array][];
}

/** A channel outlives its connection, which is what makes a resume lose nothing. */
export abstract class Channel {
  constructor(
    readonly number: number,
    readonly name: string,
    readonly mailroom: Mailroom,
  ) {}

  /** Queue one message, or throw `LimitError` and queue nothing. */
  abstract send(data: Uint8Array): void;

  /** Add frames to a packet until it has `capacity` bytes or nothing more fits. */
  abstract write(packet: Writer, capacity: number, receipts: Receipt[]): void;

  /** Take one frame. False means that it was not kept, so its packet must not be acknowledged. */
  abstract read(frame: number, reader: Reader): boolean;

  /** Whether closing now would lose nothing that was promised. */
  get flushed(): boolean {
    return true;
  }

  protected unexpected(frame: number): never {
    throw new ProtocolError(`sent a frame of type ${frame} on the channel ${this.name}`);
  }
}

export function checkSize(sizeBytes: number, limits: Limits, name: keyof Limits, Failure = LimitError): void {
  if (sizeBytes > limits[name]) throw new Failure(`${sizeBytes} bytes is over the limit ${name}=${limits[name]}`);
}
