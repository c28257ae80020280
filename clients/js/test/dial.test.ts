/** A secret goes only to a server that has proved who it is. Nothing here is dialled. */

import { doesNotThrow, throws } from "node:assert/strict";
import { test } from "node:test";
import type { Options } from "../src/api";
import { browserDial } from "../src/links/dial";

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
