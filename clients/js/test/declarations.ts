/** Never run. It compiles only if what `tickwire types` writes accepts what is right, and rejects what is wrong. */

import type { Awkward } from "./awkward";
import { connect, type Player } from "./tickwire.js";
import type { Beast, Cub, Zoo } from "./zoo";

const client = connect<Zoo>({ name: "ada" });
const walker = client.world.one("Walker");
const beast = client.world.one("Beast");

beast satisfies Beast | Cub;
beast.wide satisfies bigint;
beast.keeper satisfies Player | null;
beast.stock.get("swords")?.[0].runes satisfies readonly string[] | undefined;
walker.smoothed.position.x satisfies number;
walker.net.confirmed.jumps satisfies number;
walker.halve(4) satisfies Promise<number>;
walker.rename();
if (beast.$type === "Cub") beast.age satisfies number;
if (beast.held?.$type === "Shield") beast.held.weight satisfies number;
client.controls = { jump: true };
client.send("Sample", { mood: "CALM", perks: ["FAST"], herd: new Set([beast]) }, { reliable: false });
client.on("spawned", (actor) => actor.$type === "Comet" && (actor.spin.w satisfies number));
client.onChange("Walker", "name", (_, old) => old satisfies string);
client.onCall("Beast", "roar", (_, loudness, at) => [loudness, at?.text] satisfies [number, string | undefined]);
client.onMessage("Sample", (sample) => sample.blob satisfies Uint8Array);
client.predict("Walker", (me, { push }, dt) => {
  me.position.x += push.x * dt;
});
client.predict("Walker", {
  simulate(me, { gear }) {
    me.jumps += client.world.rewind(me.owner, () => gear * client.world.random());
    client.world.despawn(client.world.spawn("Comet", { heading: 90 }, { owner: me.owner }));
  },
  step: (me, dt) => me.position.x + dt,
});
client.predict("Comet", { step: (comet) => comet.spin.w, predictedBy: "everyone" });
client.world.drawn("Comet")[0].heading satisfies number;
client.on("despawned", (actor) => actor.id, { drawn: true });
client.onChange("Walker", "jumps", (_, old) => old satisfies number, { drawn: true });
connect().predict("Anything", { simulate: (actor, controls) => actor.any + controls.any, step: (actor) => actor.any });
connect().world.spawn("Anything", { any: 1 }).any.field();
connect<Awkward>({ version: "1.1" }).world.one("Base").new(1) satisfies Promise<void>;
connect<Awkward>({ version: "1.1", spectate: true }).world.one("Map").second.value satisfies string;
connect().world.one("Anything").any.field();
connect<Zoo>().joined satisfies Promise<Player>;
connect<Zoo>({ newMatch: { private: true, settings: { rounds: 3 } } }).code satisfies string | null;
connect({ version: "2", quickMatch: { party: "otters", partySize: 2 } }).on("queued", ({ missing }) => missing + 1);
connect({ code: new URLSearchParams().get("code") }).on("moved", (code) => code satisfies string);

// @ts-expect-error: the game has a version, so the page must state it
connect<Awkward>();
// @ts-expect-error: the page is older than its declarations
connect<Awkward>({ version: "1.0" });
// @ts-expect-error: a spectator has no player
connect<Zoo>({ spectate: true }).joined satisfies Promise<Player>;
// @ts-expect-error: a quick match is public
connect({ quickMatch: { private: true } });
// @ts-expect-error: only the server writes a field that is not predicted
walker.name = "eve";
// @ts-expect-error: the argument is a number
walker.halve("four");
// @ts-expect-error: only the server makes this call
walker.whisper("psst");
// @ts-expect-error: there is no such class
client.world.all("Ship");
// @ts-expect-error: there is no such field
client.onChange("Walker", "health", () => {});
// @ts-expect-error: there is no such member
client.send("Sample", { mood: "SAD" });
// @ts-expect-error: there is no such control
client.controls = { fire: true };
// @ts-expect-error: it has no simulate method
client.predict("Comet", () => {});
// @ts-expect-error: it has no simulate method
client.predict("Comet", { simulate() {} });
// @ts-expect-error: there is no such field
client.world.spawn("Comet", { tail: 1 });
// @ts-expect-error: a picture is only for reading
client.world.drawn("Walker")[0].jumps = 1;
// @ts-expect-error: this event has no place in the picture
client.on("joined", () => {}, { drawn: true });
