import type { LinkEvents, Options } from "../api";
import { UsageError } from "../errors";
import { openWebSocket } from "./websocket";
import { openWebTransport } from "./webtransport";

const ASKING_MS = 2000;
const TRANSPORTS = ["auto", "webtransport", "websocket"];
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Dials WebTransport if the server offers it and it works, and WebSocket otherwise. */
export function browserDial({ url = globalThis.location?.origin, transport = "auto", token, options }: Options) {
  if (!TRANSPORTS.includes(transport)) throw new UsageError(`transport is one of ${TRANSPORTS}, not ${transport}`);
  if (!/^(https?|wss?|wt):\/\/[^/]/.test(url)) {
    throw new UsageError(`url must start with http://, https://, ws://, wss:// or wt://, not ${url}`);
  }
  const direct = url.startsWith("wt:") ? url : null;
  const site = new URL(url.replace(/^ws/, "http").replace(/#.*/, ""));
  const isProved = /^(https|wss|wt):/.test(url) || THIS_MACHINE.test(site.hostname) || url.endsWith("#key=any");
  const secret = token ? "the token" : options?.reservation ? "the reservation's ticket" : "";
  if (secret && !isProved) {
    throw new UsageError(
      `${site.origin} does not prove who it is, so anyone on the way could take ${secret}; ` +
        "use https:// or wss://, which have TLS, or end the url in #key=any to accept whoever answers",
    );
  }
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
