// Runs the built client for node.py: each line in is a frame or a piece of code, and each line out its result.

import { webcrypto } from "node:crypto";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { plain, plainWorld } from "./plain.mjs";

globalThis.crypto ??= webcrypto; // For Debian 12's Node 18.
const tickwire = await import(`data:text/javascript;base64,${readFileSync(process.argv[2], "base64")}`);
const EVENTS = ["joined", "spawned", "despawned", "playerJoined", "playerLeft", "mapLoaded", "reconnecting", "resumed"];
const MATCH_EVENTS = ["queued", "spectating", "moved"];
let [now, sent, link] = [0, [], null];

/** As much of a tab as the client uses. It outlasts a page only if that is reloaded. */
function openTab(navigation) {
  const window = new EventTarget();
  const stored = navigation ? globalThis.stored : new Map();
  for (const name of ["addEventListener", "removeEventListener", "dispatchEvent"]) {
    globalThis[name] = window[name].bind(window);
  }
  const storage = {
    getItem: (k) => stored.get(k),
    setItem: (k, v) => stored.set(k, v),
    removeItem: (k) => stored.delete(k),
  };
  Object.defineProperty(globalThis, "sessionStorage", { value: storage, configurable: true });
  globalThis.stored = stored;
  performance.getEntriesByType = () => [{ type: navigation ?? "navigate" }];
}

function start({ navigation, ...options }) {
  openTab(navigation);
  Object.assign(globalThis, { log: [], events: [], errors: [], warnings: [] });
  console.warn = (text) => warnings.push(text);
  globalThis.client = tickwire.connect({
    clock: () => now,
    onError: (error) => errors.push(error),
    dial(events) {
      link = events;
      const send = (datagram) => sent.push(Buffer.from(datagram).toString("hex"));
      events.opened({ transport: "test", reliable: false, send, close() {} });
    },
    ...options,
  });
  for (const name of [...EVENTS, ...MATCH_EVENTS, "disconnected", "rejoining"])
    client.on(name, (...values) => events.push([name, ...values]));
}

Object.assign(globalThis, { tickwire, start, plain, plainWorld });

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let result;
  try {
    if (request.code === undefined) {
      now = request.now + 1000; // Its clock has nothing to do with the server's.
      for (const datagram of request.datagrams) link?.received(new Uint8Array(Buffer.from(datagram, "hex")));
      client.update();
      result = { value: sent.splice(0) };
    } else {
      // biome-ignore lint/security/noGlobalEval: the code is the test's own
      const value = globalThis.eval(request.code);
      result = { value: request.raw ? value : plain(value) };
    }
  } catch (error) {
    result = { error: plain(error) };
  }
  console.log(JSON.stringify(result));
}
