// Joins the arena. The address may give ?name= and ?transport=websocket or webtransport.

import { Input } from "./input.js";
import { burn, fly, LASER_TICKS, traceLaser } from "./rules.js";
import { connect } from "./tickwire.js";
import { colourOf, View } from "./view.js";

const PANELS_MS = 500;
const TOP_SCORES = 8;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id @param {string} text */
const show = (id, text) => element(id).replaceChildren(...(text ? [text] : []));

const query = new URLSearchParams(location.search);
const nameBox = /** @type {HTMLInputElement} */ (element("name"));
nameBox.value = query.get("name")?.slice(0, 16) ?? `guest ${10 + Math.floor(Math.random() * 90)}`;

/** @type {import("./tickwire.js").Client<import("./arena.js").Arena>} */
export const client = connect({
  name: nameBox.value,
  transport: /** @type {"auto"} */ (query.get("transport") ?? "auto"),
});
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const view = new View(canvas);
const input = new Input(canvas);

const drawn = { drawn: true };

client.predict("Ship", { simulate: (ship, controls, dt) => fly(client.world, ship, controls, dt) });
client.predict("Rocket", { step: (rocket, dt) => burn(client.world, rocket, dt) });
client.onCall("Ship", "beam", (ship, ...beam) => ship.role !== "autonomous" && view.addBeam(ship, ...beam), drawn);
client.onChange("Ship", "cooldown", addOwnBeam, drawn);
client.onCall("Ship", "explode", (ship, position) => view.addExplosion(ship, position), drawn);
client.on(
  "despawned",
  (actor, ended) => ended && actor.$type === "Rocket" && view.addExplosion(actor, actor.position, 0.3),
  drawn,
);
client.onChange("Ship", "health", flashIfHurt, drawn);
client.on("joined", () => show("notice", ""));
client.on("reconnecting", () => show("notice", "Reconnecting…"));
client.on("resumed", () => show("notice", ""));
client.on("disconnected", ({ text }) => show("notice", `Disconnected: ${text}`));

nameBox.onchange = () => {
  if (!client.reason) client.world.mine("Ship")?.rename(nameBox.value);
  nameBox.blur();
};
for (const choice of /** @type {const} */ (["predicting", "interpolating"])) {
  element(choice).onclick = () => {
    client[choice] = !client[choice];
    element(choice).setAttribute("aria-pressed", String(client[choice]));
    element(choice).blur(); // Or the space bar would press it again.
  };
}
// A hidden tab gets no frames, so its last controls would hold.
document.onvisibilitychange = () => {
  client.controls = null;
};

/** The call would take a round trip, but the cooldown is predicted. A correction moves it only a little.
 * @param {import("./arena.js").Ship} ship @param {number} old */
function addOwnBeam(ship, old) {
  if (old + LASER_TICKS / 2 >= ship.cooldown || ship.cooldown > LASER_TICKS) return;
  view.addBeam(ship, ...traceLaser(ship, client.world.drawn("Ship")));
}

/** @param {import("./arena.js").Ship} ship @param {number} old */
function flashIfHurt(ship, old) {
  if (ship.role === "autonomous" && ship.health < old) view.flash(old - ship.health);
}

/** @param {number} nowMs */
function frame(nowMs) {
  const ship = client.world.mine("Ship");
  if (ship) client.controls = input.read(view.toCanvas(ship.smoothed.position));
  client.update();
  view.draw(client.world, nowMs / 1000);
  requestAnimationFrame(frame);
}

let receivedBefore = 0;

function showPanels() {
  const { transport, rttMs, bytesReceived, corrections } = client.stats;
  show("transport", { webtransport: "WebTransport", websocket: "WebSocket" }[transport] ?? "none");
  show("rtt", `${rttMs.toFixed(0)} ms`);
  show("rate", `${((bytesReceived - receivedBefore) / PANELS_MS).toFixed(1)} kB/s`);
  show("corrections", String(corrections));
  receivedBefore = bytesReceived;
  const ranked = client.world.all("Ship").sort((a, b) => b.score - a.score);
  const shown = ranked.filter((ship, rank) => rank < TOP_SCORES || ship.role === "autonomous");
  element("scores").replaceChildren(...shown.map(scoreRow));
}

/** @param {import("./arena.js").Ship} ship */
function scoreRow(ship) {
  const row = document.createElement("li");
  row.append(ship.name, Object.assign(document.createElement("span"), { textContent: ship.score }));
  row.classList.toggle("mine", ship.role === "autonomous");
  row.style.color = colourOf(ship);
  return row;
}

requestAnimationFrame(frame);
setInterval(showPanels, PANELS_MS);
