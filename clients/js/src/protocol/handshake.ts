import { type Bytes, startsWith, utf8 } from "../wire/bytes";
import { Datagram } from "./constants";

const INIT_BYTES = 109;
const NONCE_AT = 25;
const ECHO_BYTES = 8;
const ID_BYTES = 4;

/** On these links there is no cookie and no Noise, so 32 random bytes stand where the key would. */
export function initDatagram(nonce: Uint8Array): Bytes {
  const datagram = new Uint8Array(INIT_BYTES);
  datagram.set([Datagram.INIT, ...utf8.encode("tickwire")]);
  datagram.set(nonce, NONCE_AT);
  return datagram;
}

/** The connection id, if this is the ACCEPT for that nonce. */
export function acceptedId(datagram: Uint8Array, nonce: Uint8Array): Uint8Array | null {
  const start = Uint8Array.of(Datagram.ACCEPT, ...nonce.subarray(0, ECHO_BYTES));
  const fits = datagram.length === start.length + ID_BYTES && startsWith(datagram, start);
  return fits ? datagram.subarray(start.length) : null;
}
