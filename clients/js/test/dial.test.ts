/** A secret goes only to a server that has proved who it is. Nothing here is dialled. */

import { deepEqual, doesNotThrow, throws } from "node:assert/strict";
import { test } from "node:test";
import type { Options } from "../src/api";
import { browserDial } from "../src/links/dial";
import { relayedBy } from "../src/links/relay";

const prepare = (url: string, secret: Partial<Options>) => () => browserDial({ url, ...secret } as Options);

for (const [name, secret] of Object.entries({
  token: { token: "hunter2" },
  ticket: { options: { reservation: "hunter2" } },
})) {
  test(`a ${name} needs TLS, this machine or the user's word`, () => {
    throws(prepare("ws://game.invalid", secret), new RegExp(`take the .*${name}.*#key=any`));
    for (const url of ["wss://game.invalid", "ws://localhost:7777", "ws://game.invalid#key=any"]) {
      doesNotThrow(prepare(url, secret));
    }
  });
}

test("other options go to any server", () => doesNotThrow(prepare("ws://game.invalid", { options: { skin: 3 } })));

test("a relay's url and a typed code give the socket, the host and the match", () => {
  const cases: [string, string | undefined, string[]][] = [
    ["relay://r.invalid#key=00", " 3467-9cdf ", ["ws://r.invalid:7770", "34679CDF"]],
    ["relay://[::1]:21/34679CDF", undefined, ["ws://[::1]:21", "34679CDF"]],
    ["relay://r.invalid:80/34679CDF", "hjkm", ["ws://r.invalid:80", "34679CDF", "HJKM"]],
    ["relay://r.invalid?ws=wss%3A%2F%2Fw.invalid%2Fr", "34679CDFHJ", ["wss://w.invalid/r", "34679CDF", "34679CDFHJ"]],
  ];
  for (const [url, code, [socketUrl, hostCode, matchCode = null]] of cases) {
    deepEqual(relayedBy({ url, code }), { socketUrl, hostCode, matchCode });
  }
  throws(() => relayedBy({ url: "relay://r.invalid" }), /needs the host's code/);
  throws(() => relayedBy({ url: "relay://r.invalid?ws=http://r.invalid", code: "" }), /takes a ws:/);
});

test("a relay can read a page's token, and so can the way to it without TLS", () => {
  const through = (url: string) => () => browserDial({ url, token: "hunter2" }, relayedBy({ url, code: "" }));
  throws(through(`relay://r.invalid#key=${"0".repeat(64)}`), /take the token.*\?ws=wss:/);
  for (const url of ["relay://r.invalid?ws=wss://r.invalid", "relay://127.0.0.1"]) doesNotThrow(through(url));
});
