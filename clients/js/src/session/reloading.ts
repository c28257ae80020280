/** How a page leaves its seat's ticket to its own reload. Only this tab can read it, and only once. */

import type { Options } from "../api";
import { fromHex, toHex } from "../wire/bytes";
import { pack } from "../wire/msgpack";
import { sha256 } from "../wire/sha256";

export type Seat = [playerId: number, ticket: Uint8Array];

/** A page that logs in as someone else finds nothing. */
function keyOf({ url = "", name = "", token = "", options = {}, spectate = false }: Options): string {
  const digest = sha256(pack([url, name, token, options, spectate]));
  return `tickwire seat ${toHex(new Uint8Array(digest.buffer, 0, 16))}`;
}

/** `code` is its match's, which the page may have put in its address since. */
export function leaveSeat(options: Options, [id, ticket]: Seat, code: string | null): void {
  try {
    sessionStorage.setItem(keyOf(options), JSON.stringify([id, toHex(ticket), [options.code ?? null, code]]));
  } catch {} // There is no storage, or the page may not use it.
}

export function findSeat(options: Options): Seat | null {
  try {
    const key = keyOf(options);
    const [id, ticket, codes] = JSON.parse(sessionStorage.getItem(key) ?? "");
    sessionStorage.removeItem(key);
    const [{ type }] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return type !== "navigate" && codes.includes(options.code ?? null) ? [id, fromHex(ticket)] : null;
  } catch {
    return null;
  }
}
