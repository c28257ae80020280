// Joins the arena. The address may give ?name=, ?transport=ws or wt, and for a player's game ?relay= and ?code=.

import { Input } from "./input.js";
import { attachNameBox, loginName } from "./name.js";
import { burn, fly, LASER_TICKS, traceLaser } from "./rules.js";
import { connect, showNotices } from "./tickwire.js";
import { colourOf, View } from "./view.js";

/** @typedef {import("./tickwire.js").Client<import("./arena.js").Arena>} Client */

const PANELS_MS = 500;
const TOP_SCORES = 8;
const DRAWN = { drawn: true };

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id @param {string} text */
const show = (id, text) => element(id).replaceChildren(text);

const query = new URLSearchParams(location.search);
const name = loginName(query.get("name"));
const view = new View(/** @type {HTMLCanvasElement} */ (document.querySelector("canvas")));

export const client = join();
if (client) play(client);

/** @returns {Client | null} */
function join() {
  const asked = query.get("transport") ?? "auto";
  const transport = /** @type {"auto"} */ ({ ws: "websocket", wt: "webtransport" }[asked] ?? asked);
  try {
    return connect({ name, transport, url: query.get("relay") ?? undefined, code: query.get("code") });
  } catch (error) {
    show("notice", `This link does not work: ${/** @type {Error} */ (error).message}.`);
    return null;
  }
}

/** @param {Client} client */
function play(client) {
  showNotices(client, element("notice"));
  attachNameBox(/** @type {HTMLInputElement} */ (element("name")), client, name);
  client.predict("Ship", { simulate: (ship, controls, dt) => fly(client.world, ship, controls, dt) });
  client.predict("Rocket", { step: (rocket, dt) => burn(client.world, rocket, dt) });
  addEffects(client);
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

  const input = new Input(element("rocket"));
  requestAnimationFrame(function frame(nowMs) {
    const ship = client.world.mine("Ship");
    if (ship) client.controls = input.read(ship.smoothed.position, view);
    client.update();
    view.draw(client.world, nowMs / 1000);
    element("rocket").classList.toggle("reloading", Boolean(ship?.reloading));
    requestAnimationFrame(frame);
  });
  setInterval(showPanels, PANELS_MS, client);
}

/** @param {Client} client */
function addEffects(client) {
  client.onCall("Ship", "beam", (ship, ...beam) => ship.role !== "autonomous" && view.addBeam(ship, ...beam), DRAWN);
  // The call would take a round trip, but the cooldown is predicted. A correction moves it only a little.
  client.onChange(
    "Ship",
    "cooldown",
    (ship, old) =>
      old + LASER_TICKS / 2 < ship.cooldown && view.addBeam(ship, ...traceLaser(ship, client.world.drawn("Ship"))),
    DRAWN,
  );
  client.onCall("Ship", "explode", (ship, position) => view.addExplosion(ship, position), DRAWN);
  client.on(
    "despawned",
    (actor, ended) => ended && actor.$type === "Rocket" && view.addExplosion(actor, actor.position, 0.3),
    DRAWN,
  );
  client.onChange(
    "Ship",
    "health",
    (ship, old) => ship.role === "autonomous" && ship.health < old && view.flash(old - ship.health),
    DRAWN,
  );
}

let receivedBefore = 0;

/** @param {Client} client */
function showPanels(client) {
  const { transport, path, rttMs, bytesReceived, corrections } = client.stats;
  const link = { webtransport: "WebTransport", websocket: "WebSocket" }[transport];
  show("transport", link ? `${link}${path === "relayed" ? ", relayed" : ""}` : "none");
  show("rtt", `${rttMs.toFixed(0)} ms`);
  show("rate", `${(Math.max(bytesReceived - receivedBefore, 0) / PANELS_MS).toFixed(1)} kB/s`);
  show("corrections", String(corrections));
  receivedBefore = bytesReceived;
  const ranked = client.world.all("Ship").sort((a, b) => b.score - a.score);
  const shown = ranked.filter((ship, rank) => rank < TOP_SCORES || ship.role === "autonomous");
  element("scores").replaceChildren(...shown.map(scoreRow));
}

/** @param {import("./arena.js").Ship} ship */
function scoreRow(ship) {
  const row = document.createElement("li");
  const cells = [ship.name, ship.score].map((textContent) =>
    Object.assign(document.createElement("span"), { textContent }),
  );
  row.append(...cells);
  row.classList.toggle("mine", ship.role === "autonomous");
  row.style.color = colourOf(ship);
  return row;
}
