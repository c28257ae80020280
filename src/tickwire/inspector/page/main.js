// Asks the server for its figures once a second, and keeps what the user has picked.

const REFRESH_MS = 1000;
const KEPT_POINTS = 300;
const state = { view: null, history: [], linkHistory: [], after: 0, player: 0, actor: 0, order: { key: "id", sign: 1 } };
const matchInAddress = () => new URLSearchParams(location.hash.slice(1)).get("match") ?? "";
Object.assign(state, { match: matchInAddress(), matchOrder: "load", linkOf: 0 });
const worldMap = new WorldMap((actor) => {
  $("actor").value = actor || "";
  pick({ actor });
});
let timer = 0;
let asked = 0;

/** In a pause, it only asks whether the server is still there. */
async function refresh() {
  clearTimeout(timer);
  const [number, { after, player, actor, match, matchOrder: order }, wasPaused] = [++asked, state, isPaused()];
  expectAnswer();
  const view = await ask(wasPaused ? "api/ping" : `api/view?${new URLSearchParams({ after, player, actor, match, order })}`);
  if (number !== asked) return; // The user has picked something else meanwhile.
  if (view.status === 404 && match) return leaveMatch(view.message);
  if (!document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  noteAnswer(view);
  if (view instanceof Error || wasPaused) return;
  if (state.view && state.view.run !== view.run) {
    return startOver(); // Another server has this address now.
  }
  const joined = (old, more) => [...(after ? old : []), ...more].slice(-KEPT_POINTS);
  Object.assign(state, { history: joined(state.history, view.history), linkHistory: joined(state.linkHistory, view.link_history) });
  Object.assign(state, { view: { ...view, player, actor }, linkOf: player, after: state.history.at(-1)?.time_s ?? 0 });
  show();
}

function pick(changes) {
  Object.assign(state, changes);
  if (!isPaused()) return refresh();
  show();
  if (state.player && state.player !== state.linkOf) loadPastOfLink();
}

/** What came after the pause began is left out. */
async function loadPastOfLink() {
  const { player, match, view: paused } = state;
  const view = await ask(`api/view?${new URLSearchParams({ player, match })}`);
  if (view.run !== paused.run || state.view !== paused || state.player !== player) return;
  const end = state.history.at(-1)?.time_s ?? 0;
  Object.assign(state, { linkHistory: view.link_history.filter((point) => point.time_s <= end), linkOf: player });
  show();
}

function setPaused(is) {
  Object.assign($("pause"), { ariaPressed: is, textContent: is ? "Resume" : "Pause" });
  showStatus();
}

/** Another match or server has no figures to hold, so this ends a pause. */
function startOver(match = state.match) {
  Object.assign(worldMap, { world: null, axes: null }).refit();
  $("actor").value = "";
  $("findings").style.minHeight = "";
  if (isPaused()) setPaused(false);
  pick({ view: null, after: 0, player: 0, actor: 0, match });
}

function leaveMatch(why) {
  history.replaceState(null, "", "#");
  $("match-gone").textContent = `Back at all matches: ${why}.`;
  startOver("");
}

function show() {
  const { view, history, linkHistory, actor, order } = state;
  if (!view) return;
  const { players, matches, match, network } = view.stats.services.inspector;
  document.querySelector("main").classList.toggle("many", Boolean(matches));
  $("all-matches").hidden = !match;
  const period = { end: history.at(-1)?.time_s ?? 0, span: Number($("span").value) };
  showOverview(view, history, period);
  if (matches) return showMatches(matches, view.stats.services.matches.matches, state.matchOrder);
  const player = players.find(({ id }) => id === state.player);
  showPlayers(players, player?.id, order);
  const barrier = !view.controls ? "This inspector is read-only." : isPaused() ? "Resume the page to impair a link." : "";
  showLink(player, state.linkOf === state.player ? linkHistory : [], period, network, barrier);
  showExplanation(view, player, actor, view.player === state.player && view.actor === actor);
  const mapped = players.find(({ id }) => id === view.player);
  $("map-subject").textContent = mapped ? `filled dots are sent to ${mapped.name}` : "";
  worldMap.show(view.map, new Map(players.map(({ id, name }) => [id, name])), mapped?.id, actor);
}

async function impair(network) {
  $("profile").value = "";
  const answer = await ask("api/impair", { player: state.player, network, match: state.match, keep: true });
  $("impair-error").textContent = answer instanceof Error ? answer.message : "";
  refresh();
}

function onPlayerTable(event) {
  const { id, key } = event.target.closest("[data-id], [data-key]")?.dataset ?? {};
  if (id) pick({ player: Number(id) === state.player ? 0 : Number(id), after: 0 });
  if (!key) return;
  state.order = { key, sign: state.order.key === key ? -state.order.sign : key === "name" ? 1 : -1 };
  show();
}

function onMatchTable(event) {
  const { number, key } = event.target.closest("[data-number], [data-key]")?.dataset ?? {};
  if (number) location.hash = `match=${number}`;
  if (key) pick({ matchOrder: key });
}

/** Only its number goes into the address, so that a private code does not stay in the browser's history. */
async function findMatch(match) {
  const answer = await ask(`api/stats?${new URLSearchParams({ match })}`);
  if (answer instanceof Error) $("match-gone").textContent = `${answer.status === 404 ? "Not found" : "No answer"}: ${answer.message}.`;
  else location.hash = `match=${answer.services.inspector.match.number}`;
}

onhashchange = () => {
  $("match-gone").textContent = "";
  startOver(matchInAddress());
};
$("find-match").onsubmit = (event) => {
  event.preventDefault();
  const typed = event.target.elements.match.value.trim();
  event.target.reset();
  if (typed) findMatch(typed);
};
$("matches").onclick = onMatchTable;
$("matches").tBodies[0].onkeydown = (event) => {
  if (event.key === "Enter") onMatchTable(event);
};
$("players").onclick = onPlayerTable;
$("players").tBodies[0].onkeydown = (event) => {
  if (event.key === "Enter") onPlayerTable(event);
};
$("player-filter").oninput = $("span").onchange = matchMedia("(prefers-color-scheme: dark)").onchange = show;
$("actor").oninput = () => pick({ actor: Number($("actor").value.match(/(\d{1,15})\s*$/)?.[1] ?? 0) });
$("profile").onchange = () => impair($("profile").value);
$("heal").onclick = () => impair(null);
$("impair").onsubmit = (event) => {
  event.preventDefault();
  impair(networkInForm());
};
$("pause").onclick = () => {
  setPaused(!isPaused());
  show();
  refresh();
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  token = event.target.elements.token.value.trim();
  event.target.reset();
  refresh();
};
document.onvisibilitychange = () => document.hidden || refresh();
refresh();
