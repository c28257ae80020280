// What players.py does, with Colyseus's own client: node players.mjs CLASS URL MATCHES.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const [url, matches] = process.argv.slice(3);
const client = new Client(url);
const rooms = [];
while (rooms.length < 2 * matches) rooms.push(await client.joinOrCreate("cards"));
const handOf = (room) => room.state.seats?.get(room.sessionId)?.hand;
while (!rooms.every((room) => handOf(room)?.length)) await sleep(10);
const pairs = [...Map.groupBy(rooms, (room) => room.roomId).values()];
console.log(String(pairs.length));

for await (const seconds of createInterface({ input: process.stdin })) {
  let answered = 0;
  const began = performance.now();
  for (let made = 0, now = began; now < began + 1000 * seconds; now = performance.now()) {
    for (; made < ((now - began) / 1000) * pairs.length; made++) {
      const room = pairs[made % pairs.length].find((each) => each.state.turn === each.sessionId);
      const { suit, rank } = room ? handOf(room)[0] : {};
      room?.request("play", { suit, rank }).then(() => answered++);
    }
    await sleep(1);
  }
  console.log(String(answered));
}
