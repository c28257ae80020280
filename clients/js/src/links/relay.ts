/** The way to a game that a player hosts: WebSocket to a relay, which passes the datagrams on by UDP. */

import type { Link, LinkEvents, Options, Reason } from "../api";
import { UsageError } from "../errors";
import { CAUSES } from "../protocol/constants";
import { fromUtf8, utf8 } from "../wire/bytes";
import { openWebSocket } from "./websocket";

const VERSION = 1;
const PAGE = 18;
const DEFAULT_PORT = 7770;
/** So much of a code names the host. The rest names one of its matches. */
const HOST_LENGTH = 8;
const MAX_CODE_LENGTH = 64;

export interface Relayed {
  /** Where the relay takes WebSocket. */
  socketUrl: string;
  hostCode: string;
  /** What to ask the host for. */
  matchCode: string | null;
}

/** Without what typing, or a chat program, adds: case, spaces, dashes, quotes and the like. */
export function tidied(typed: string): string {
  return typed
    .normalize("NFKC")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toUpperCase();
}

/** Null unless the url is a relay's. */
export function relayedBy({ url, code }: Options): Relayed | null {
  if (!url?.startsWith("relay://")) return null;
  if (code != null && typeof code !== "string") throw new UsageError("code must be a string");
  // Only the well-known schemes are parsed alike by every browser, and those drop their default port.
  const { hostname, pathname, searchParams } = new URL(url.replace(/^relay/, "ws"));
  const port = /^relay:\/\/[^/?#]*:(\d+)([/?#]|$)/.exec(url)?.[1];
  const socketUrl = searchParams.get("ws")?.replace(/#.*/, "") ?? `ws://${hostname}:${port || DEFAULT_PORT}`;
  if (!/^wss?:\/\/[^/]/.test(socketUrl)) throw new UsageError("a relay's ?ws= takes a ws:// or wss:// URL");
  const inUrl = tidied(decodeURIComponent(pathname));
  if (!inUrl && code == null) throw new UsageError("a relay needs the host's code: give code");
  // What a player has typed is never an error here. The relay says that there is no such game.
  const typed = [...tidied(code ?? "")].slice(0, MAX_CODE_LENGTH).join("");
  const hostCode = [...(inUrl || typed)].slice(0, HOST_LENGTH).join("");
  return { socketUrl, hostCode, matchCode: [typed, inUrl].find((each) => each && each !== hostCode) ?? null };
}

export function relayDial({ socketUrl, hostCode }: Relayed): (events: LinkEvents) => void {
  const hello = Uint8Array.of(PAGE, ...utf8.encode(JSON.stringify({ version: VERSION, code: hostCode })));
  /** From then on, the page waits for the relay or the host to come back for as long as its session does. */
  let wasIn = false;

  return (events) => {
    let socket: Link;
    let answer: "awaited" | "in" | "out" = "awaited";
    const refuse = (reason: Reason, again: boolean) => {
      const hasGone = wasIn && reason.cause === "no_match";
      events.lost(hasGone ? { text: "the host has gone", cause: "timeout" } : reason, !again && !wasIn);
    };
    openWebSocket(socketUrl, {
      opened(link) {
        socket = link;
        link.send(hello);
      },
      received(datagram) {
        if (answer === "in") return events.received(datagram);
        if (answer === "out") return;
        const { cause = 0, text, again = false } = answerIn(datagram);
        answer = text ? "out" : "in";
        if (text) {
          socket.close();
          return refuse({ text, cause: CAUSES[cause] ?? "closed" }, again);
        }
        wasIn = true;
        events.opened({ ...socket, reliable: false, relayed: true });
      },
      lost(detail) {
        if (answer === "out") return;
        events.lost({ text: "the relay does not answer", cause: "timeout", detail: String(detail) });
      },
    });
  };
}

function answerIn(datagram: Uint8Array): { cause?: number; text: string; again?: boolean } {
  try {
    const answer = datagram[0] === PAGE && JSON.parse(fromUtf8.decode(datagram.subarray(1)));
    if (typeof answer.text === "string") return answer;
  } catch {}
  return { cause: CAUSES.indexOf("protocol"), text: "what answers at the relay's address is not a relay" };
}
