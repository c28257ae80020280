import type { LinkEvents, Options } from "../api";
import { UsageError } from "../errors";
import { type Relayed, relayDial } from "./relay";
import { openWebSocket } from "./websocket";
import { openWebTransport } from "./webtransport";

const ASKING_MS = 2000;
const TRANSPORTS = ["auto", "webtransport", "websocket"];
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function browserDial(options: Options, relayed: Relayed | null = null): (events: LinkEvents) => void {
  const { url = globalThis.location?.origin, transport = "auto" } = options;
  if (!TRANSPORTS.includes(transport)) {
    throw new UsageError(`transport is one of ${TRANSPORTS.join(", ")}, not ${transport}`);
  }
  if (!/^(https?|wss?|wt|relay):\/\/[^/]/.test(url)) {
    throw new UsageError(`url must start with http://, https://, ws://, wss://, wt:// or relay://, not ${url}`);
  }
  if (relayed && transport === "webtransport") throw new UsageError("a relay takes pages only by WebSocket");
  const dialled = relayed?.socketUrl ?? url;
  const site = new URL(dialled.replace(/^ws/, "http").replace(/#.*/, ""));
  const isSafe = /^(https|wss|wt):/.test(dialled) || THIS_MACHINE.test(site.hostname);
  const secret = options.token ? "the token" : options.options?.reservation ? "the reservation's ticket" : "";
  if (secret && !isSafe && !url.endsWith("#key=any")) {
    throw new UsageError(
      `${site.origin} does not prove who it is, so anyone on the way could take ${secret}; ` +
        `use ${relayed ? "a relay whose url has ?ws=wss://, which has" : "https:// or wss://, which have"} TLS, ` +
        "or end the url in #key=any to accept whoever answers",
    );
  }
  if (!isSafe && globalThis.location?.protocol === "https:") {
    throw new UsageError(`browsers do not let a page from https:// dial ${site.host} without TLS; it needs wss://`);
  }
  return relayed ? relayDial(relayed) : serverDial(site, url.startsWith("wt:") ? url : null, transport);
}

/** Dials WebTransport if the server offers it and it works, and WebSocket otherwise. */
function serverDial(site: URL, direct: string | null, transport: string) {
  const mayFallBack = transport !== "webtransport" && !direct;
  let failedBefore = false;

  async function dial(events: LinkEvents): Promise<void> {
    // It is asked each time, because the certificate may have been renewed.
    const { webtransport, refusal } = direct ? { webtransport: direct, refusal: "" } : await ask(site);
    if (refusal) return events.lost(refusal, true);
    if (!mayFallBack || (webtransport && transport === "auto" && !failedBefore)) {
      try {
        if (!webtransport) throw new Error(`${site} offers no WebTransport`);
        // Opening is no proof that datagrams pass.
        failedBefore = true;
        return await openWebTransport(webtransport, {
          ...events,
          received(datagram) {
            failedBefore = false;
            events.received(datagram);
          },
        });
      } catch (error) {
        if (!mayFallBack) throw error;
      }
    }
    openWebSocket(site.href.replace(/^http/, "ws"), events);
  }

  return (events: LinkEvents) => void dial(events).catch((error) => events.lost(String(error)));
}

async function ask(site: URL): Promise<{ webtransport?: string; refusal?: string }> {
  try {
    const address = `${site.origin}${site.pathname.replace(/\/$/, "")}/tickwire.json`;
    const query = globalThis.location ? `?origin=${encodeURIComponent(location.origin)}` : "";
    const response = await fetch(address + query, { signal: AbortSignal.timeout(ASKING_MS) });
    // A proxy's own 403 may cover this path alone. The server's is the one that names the option.
    const text = await response.text();
    return response.status === 403 && text.includes("?origins=") ? { refusal: text.trim() } : { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
