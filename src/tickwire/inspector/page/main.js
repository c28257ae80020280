// Asks the server for its figures once a second, and keeps what the user has picked.

const REFRESH_MS = 1000;
const KEPT_POINTS = 300;
const token = new URLSearchParams(location.search).get("token");
const state = { view: null, history: [], linkHistory: [], after: 0, player: 0, actor: 0, order: { key: "id", sign: 1 } };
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
  if (!response.ok) throw Object.assign(new Error(answer.error), { answer });
  return answer;
}

const isPaused = () => $("pause").ariaPressed === "true";

async function refresh() {
  clearTimeout(timer);
  const [number, { after, player, actor }] = [++asked, state];
  const view = await ask(`api/view?${new URLSearchParams({ after, player, actor })}`).catch((error) => error);
  if (number !== asked) return; // The user has picked something else meanwhile.
  if (!isPaused() && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
  showStatus(view instanceof Error ? view : null);
  if (view instanceof Error) return;
  if (state.view && state.view.run !== view.run) {
    Object.assign(worldMap, { world: null, axes: null }).refit();
    return pick({ view: null, after: 0, player: 0, actor: 0 }); // Another server has this address now.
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
  const { players } = view.stats.services.inspector;
  const player = players.find(({ id }) => id === state.player);
  const period = { end: history.at(-1)?.time_s ?? 0, span: Number($("span").value) };
  showOverview(view, history, period);
  showPlayers(players, player?.id, order);
  showLink(player, linkHistory, period, view.controls);
  showExplanation(view, player, actor);
  $("map-subject").textContent = player ? `filled dots are sent to ${player.name}` : "";
  worldMap.show(view.map, new Map(players.map(({ id, name }) => [id, name])), player?.id, actor);
}

async function impair(network) {
  $("profile").value = "";
  const answer = await ask("api/impair", { player: state.player, network }).catch((error) => error);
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
