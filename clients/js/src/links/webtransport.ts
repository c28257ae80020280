import type { LinkEvents } from "../api";
import { fromHex, toHex } from "../wire/bytes";

/** Where UDP is blocked nothing answers, so this is how long the fallback takes. */
const OPENING_MS = 2500;
/** A reason for closing has at most 1,024 bytes. */
const MAX_GOODBYE_BYTES = 512;
const LAST_READ_MS = 100;
const QUEUED_DATAGRAMS = 256;

/** `url` is `wt://host:port`, with `#key=` if the certificate is pinned. Rejects if the session does not open. */
export async function openWebTransport(url: string, events: LinkEvents): Promise<void> {
  if (typeof WebTransport === "undefined") {
    throw new Error("there is no WebTransport here; it needs a recent browser, and a page from https or localhost");
  }
  const [address, pin] = url.replace(/^wt:/, "https:").split("#key=");
  const session = new WebTransport(
    address,
    pin ? { serverCertificateHashes: [{ algorithm: "sha-256", value: fromHex(pin) }] } : {},
  );
  const ended = session.closed.then(() => "the WebTransport session was closed", String);
  const timer = setTimeout(() => session.close(), OPENING_MS);
  await session.ready.finally(() => clearTimeout(timer));
  // A browser drops datagrams beyond a very short queue, and browsers have either of two names for each thing here.
  const datagrams: Datagrams = Object.assign(session.datagrams, {
    incomingHighWaterMark: QUEUED_DATAGRAMS,
    incomingMaxBufferedDatagrams: QUEUED_DATAGRAMS,
    outgoingHighWaterMark: QUEUED_DATAGRAMS,
    outgoingMaxBufferedDatagrams: QUEUED_DATAGRAMS,
  });
  const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  events.opened({
    transport: "webtransport",
    reliable: false,
    send(datagram) {
      // The stream wants one datagram at a time, and counts those that wait as a negative size.
      if ((writer.desiredSize ?? -Infinity) > -QUEUED_DATAGRAMS) writer.write(datagram).catch(ignore);
    },
    // Closing discards the datagrams that are queued, and a page that is unloading cannot wait for them.
    close(goodbye) {
      if (goodbye && goodbye.length <= MAX_GOODBYE_BYTES) session.close({ closeCode: 0, reason: toHex(goodbye) });
      else session.close();
    },
  });
  const reading = read(datagrams.readable.getReader(), events).catch(ignore);
  void ended.then(async (why) => {
    // The server's goodbye may still be queued. Firefox never ends the stream, though.
    await Promise.race([reading, new Promise((resolve) => setTimeout(resolve, LAST_READ_MS))]);
    events.lost(why);
  });
}

type Datagrams = WebTransportDatagramDuplexStream & { createWritable?(): WritableStream };

async function read(reader: ReadableStreamDefaultReader<Uint8Array>, events: LinkEvents): Promise<void> {
  for (let next = await reader.read(); !next.done; next = await reader.read()) events.received(next.value);
}

/** The session's `closed` says what went wrong. */
function ignore(): void {}
