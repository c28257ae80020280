// Asks the server for its figures once a second, and keeps what the user has picked.

const REFRESH_MS = 1000;
const KEPT_POINTS = 300;
const token = new URLSearchParams(location.search).get("token");
const state = { view: null, history: [], linkHistory: [], after: 0, player: 0, actor: 0, order: { key: "id", sign: 1 } };
const matchInAddress = () => new URLSearchParams(location.hash.slice(1)).get("match") ?? "";
Object.assign(state, { match: matchInAddress(), matchOrder: "load" });
const worldMap = new WorldMap((actor) => {
  $("actor").value = actor || "";
  pick({ actor });
});
let timer = 0;
let asked = 0;

async function ask(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { answer, status: response.status });
  return answer;
}

const isPaused = () => $("pause").ariaPressed === "true";

async function refresh() {
  clearTimeout(timer);
  const [number, { after, player, actor, match, matchOrder: order }] = [++asked, state];
  const view = await ask(`api/view?${new URLSearchParams({ after, player, actor, match, order })}`).catch((error) => error);
  if (number !== asked) return; // The user has picked something else meanwhile.
  if (view.status === 404 && match) return leaveMatch(view.message);
  if (!isPaused() && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  showStatus(view instanceof Error ? view : null);
  if (view instanceof Error) return;
  if (state.view && state.view.run !== view.run) {
    return startOver(); // Another server has this address now.
  }
  const joined = (old, more) => [...(after ? old : []), ...more].slice(-KEPT_POINTS);
  Object.assign(state, { view, history: joined(state.history, view.history), linkHistory: joined(state.linkHistory, view.link_history) });
  state.after = state.history.at(-1)?.time_s ?? 0;
  show();
}

function pick(changes) {
  Object.assign(state, changes);
  refresh();
}

function startOver(match = state.match) {
  Object.assign(worldMap, { world: null, axes: null }).refit();
  $("actor").value = "";
  pick({ view: null, after: 0, player: 0, actor: 0, match });
}

function leaveMatch(why) {
  history.replaceState(null, "", "#");
  $("match-gone").textContent = `Back at all matches: ${why}.`;
  startOver("");
}

function showStatus(error) {
  const word = error ? (error.answer?.stack ? "stalled" : "offline") : isPaused() ? "paused" : "live";
  paint($("status"), { text: word, className: { live: "good", paused: "warning" }[word] ?? "problem" });
  $("trouble").hidden = !error;
  document.querySelector("main").classList.toggle("stale", Boolean(error));
  const cause = error?.answer ? `No figures: ${error.message}.` : "The server does not answer. Still trying.";
  $("trouble-text").textContent = error?.answer?.stack ? `${cause} Its thread is here:` : cause;
  $("trouble-stack").textContent = error?.answer?.stack ?? "";
}

function show() {
  const { view, history, linkHistory, actor, order } = state;
  if (!view) return;
  const { players, matches, match } = view.stats.services.inspector;
  document.querySelector("main").classList.toggle("many", Boolean(matches));
  $("all-matches").hidden = !match;
  const period = { end: history.at(-1)?.time_s ?? 0, span: Number($("span").value) };
  showOverview(view, history, period);
  if (matches) return showMatches(matches, view.stats.services.matches.matches, state.matchOrder);
  const player = players.find(({ id }) => id === state.player);
  showPlayers(players, player?.id, order);
  showLink(player, linkHistory, period, view.controls);
  showExplanation(view, player, actor);
  $("map-subject").textContent = player ? `filled dots are sent to ${player.name}` : "";
  worldMap.show(view.map, new Map(players.map(({ id, name }) => [id, name])), player?.id, actor);
}

async function impair(network) {
  $("profile").value = "";
  const answer = await ask("api/impair", { player: state.player, network, match: state.match }).catch((error) => error);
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
  const answer = await ask(`api/stats?${new URLSearchParams({ match })}`).catch((error) => error);
  if (answer instanceof Error) $("match-gone").textContent = `Not found: ${answer.message}.`;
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
  $("pause").ariaPressed = !isPaused();
  if (!isPaused()) return refresh();
  clearTimeout(timer);
  showStatus(null);
};
document.onvisibilitychange = () => document.hidden || isPaused() || refresh();
refresh();
