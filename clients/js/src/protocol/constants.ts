import type { Cause } from "../api";

/** The first byte of a datagram. */
export const Datagram = { INIT: 1, ACCEPT: 3, DATA: 4 } as const;

/** The first byte of a frame. */
export const Frame = { PADDING: 0, PING: 1, ACK: 2, CLOSE: 3, SEGMENT: 6, MESSAGE: 7, FRAGMENT: 8 } as const;

export const Delivery = { RELIABLE: 0, UNRELIABLE: 1, NEWEST: 2, TRACKED: 3 } as const;

/** By code. */
export const CAUSES: readonly Cause[] = [
  "closed",
  "timeout",
  "kicked",
  "refused",
  "full",
  "version",
  "schema",
  "key",
  "protocol",
  "limit",
  "too_slow",
  "replaced",
  "seat_lost",
  "shutdown",
  "error",
  "desync",
  "no_match",
  "moved",
  "reloading",
];

export const DATAGRAM_BYTES = 1024;
export const PACKET_HEADER_BYTES = 11;
export const ACK_ROOM_BYTES = 48;
export const FRAME_HEADER_BYTES = 20;
export const DELAY_UNITS_S = 10_000;

/** These hold until the server has sent its own. */
export const DEFAULT_LIMITS = {
  datagram_bytes: 1200,
  unreliable_bytes: 64 * 1024,
  reliable_to_client_bytes: 512 * 2 ** 20,
  reliable_to_server_bytes: 16 * 2 ** 20,
  unacknowledged_bytes: 8 * 2 ** 20,
  before_login_bytes: 4096,
  nesting: 32,
  calls_per_s: 2000,
  timeout_s: 10,
  resume_s: 30,
  login_s: 30,
};

export type Limits = typeof DEFAULT_LIMITS;
