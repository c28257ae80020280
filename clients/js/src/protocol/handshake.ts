import { type Bytes, startsWith, utf8 } from "../wire/bytes";
import { sha256 } from "../wire/sha256";
import { Datagram } from "./constants";

const INIT_BYTES = 109;
const NONCE_AT = 25;
const ECHO_BYTES = 8;
const ID_BYTES = 4;
const HINT_BYTES = 8;

/**
 * On these links there is no cookie and no Noise, so 32 random bytes stand where the key would. A server that expects
 * just this `hello` answers it along with the ACCEPT, which saves a round trip.
 */
export function initDatagram(nonce: Uint8Array, hello?: Uint8Array): Bytes {
  const datagram = new Uint8Array(INIT_BYTES);
  datagram.set([Datagram.INIT, ...utf8.encode("tickwire")]);
  datagram.set(nonce, NONCE_AT);
  const hint = hello && new Uint8Array(sha256(Uint8Array.of(...nonce, ...hello)).buffer, 0, HINT_BYTES);
  if (hint) datagram.set(hint, INIT_BYTES - HINT_BYTES);
  return datagram;
}

/** The connection id, if this is the ACCEPT for that nonce. */
export function acceptedId(datagram: Uint8Array, nonce: Uint8Array): Uint8Array | null {
  const start = Uint8Array.of(Datagram.ACCEPT, ...nonce.subarray(0, ECHO_BYTES));
  const fits = datagram.length === start.length + ID_BYTES && startsWith(datagram, start);
  return fits ? datagram.subarray(start.length) : null;
}
