// The list of players, and the panels about the one who is picked.

const MAX_PLAYER_ROWS = 200;
const MAX_SUGGESTIONS = 50;
// Without answers, the last round trip and loss say nothing of the link as it is.
const measured = (format) => (value, player) => (["playing", "loading"].includes(player.state) ? format(value, player) : "–");
const hiddenLoss = { text: "TCP", className: "quiet", title: "TCP sends lost packets again, so they show as delay" };
const COLUMNS = [
  ["Player", "name", (name, { id }) => ({ text: name, title: `player ${id}` })],
  ["Link", "state", linkWord],
  ["Path", "path", (path) => ({ text: path ?? "–", className: path === "relayed" ? "text" : "text quiet" })],
  ["RTT", "rtt_ms", measured(wholeMs)],
  ["Loss", "loss", measured((loss, player) => (player.is_tcp && !loss ? hiddenLoss : percent(loss)))],
  ["Sent", "sent_bytes_s", rate],
  ["Received", "received_bytes_s", rate],
  ["Corrections", "corrections", count],
  ["Sees", "actors", count],
];
const SHARES = ["loss", "duplicate", "reorder"];
const UNIMPAIRED = { latency_ms: 0, jitter_ms: 0, loss: 0, bandwidth_kbps: null, burst: 1, duplicate: 0, reorder: 0 };
const linkCharts = [
  [new Chart("rtt-chart", wholeMs, 10), [line("round trip", "rtt_ms", 0), line("jitter", "jitter_ms", 3)]],
  [new Chart("loss-chart", percent, 0.04), [line("loss", "loss", 4), line("ticks starved", "starved", 5)]],
  [new Chart("rate-chart", rate, 1000), IN_AND_OUT],
  [
    new Chart("corrections-chart", perSecond, 2),
    [line("corrections", "corrections_s", 2), line("missed inputs", "missed_inputs_s", 6)],
  ],
];

function linkWord(state, { emulated_by, silent_s }) {
  if (state === "silent") return { text: `silent ${Math.round(silent_s)} s`, className: "text problem" };
  const word = state !== "playing" || !emulated_by ? state : emulated_by === "player" ? "impaired" : "emulated";
  return { text: word, className: `text ${{ impaired: "warning", emulated: "warning", "link down": "problem" }[word] ?? "quiet"}` };
}

function showPlayers(players, pickedId, order) {
  const wanted = $("player-filter").value.trim().toLowerCase();
  const found = players.filter((player) => player.name.toLowerCase().includes(wanted) || String(player.id) === wanted);
  found.sort((a, b) => order.sign * ((a[order.key] > b[order.key]) - (a[order.key] < b[order.key])));
  const rows = found
    .slice(0, MAX_PLAYER_ROWS)
    .map((player) => ({ id: player.id, cells: COLUMNS.map(([, key, format]) => format(player[key], player)) }));
  fillTable("players", rows, (element, { id }) => {
    Object.assign(element, { tabIndex: 0, ariaCurrent: id === pickedId });
    element.dataset.id = id;
  });
  fill($("players").tHead.rows[0], "th", COLUMNS, (element, [heading, key]) => {
    fill(element, "button", [heading]);
    element.dataset.key = key;
    element.className = ["state", "path"].includes(key) ? "text" : "";
    element.ariaSort = key !== order.key ? null : order.sign > 0 ? "ascending" : "descending";
  });
  const left = players.length - rows.length;
  $("players-note").textContent = !players.length ? "Nobody has joined." : left ? `${count(left)} not shown.` : "";
}

function showLink(player, history, period, serversNetwork, barrier) {
  $("link").hidden = !player;
  $("link-hint").hidden = Boolean(player);
  $("link-name").textContent = player?.name ?? "";
  if (!player) return;
  for (const [chart, series] of linkCharts) chart.show(series, history, period);
  const form = $("impair");
  const linkless = { "stand-in": "A stand-in has no link.", away: "This player has not come back yet." }[player.state];
  const barred = barrier || linkless || "";
  form.firstElementChild.disabled = Boolean(barred);
  $("heal").disabled = !player.network;
  const network = player.network ?? serversNetwork ?? {};
  const others = Object.keys(network).filter((name) => !(name in UNIMPAIRED));
  $("impair-note").textContent = [
    barred,
    others.length ? `Impair keeps ${others.join(", ")}.` : "",
    serversNetwork ? "Heal goes back to the network that the server emulates for everyone." : "",
  ].join(" ").trim();
  // The form follows the server only when that changes, so that a refresh does not wipe what is being typed.
  const shown = JSON.stringify([player.id, network]);
  if (form.dataset.shown === shown) return;
  form.dataset.shown = shown;
  for (const input of form.querySelectorAll("input")) {
    const value = network[input.name];
    input.value = value === undefined ? "" : SHARES.includes(input.name) ? Number((value * 100).toPrecision(6)) : value;
  }
}

function networkInForm() {
  const figureOf = ({ name, value }) => (value === "" ? UNIMPAIRED[name] : value / (SHARES.includes(name) ? 100 : 1));
  return Object.fromEntries([...$("impair").querySelectorAll("input")].map((input) => [input.name, figureOf(input)]));
}

/** `isAsked` is false if the player or the actor was picked in a pause, after the view was taken. */
function showExplanation({ explanation, map }, player, actorId, isAsked) {
  if (document.activeElement !== $("actor")) {
    const options = map.classes.flatMap((cls) => cls.ids.slice(0, MAX_SUGGESTIONS).map((id) => `${cls.name} ${id}`));
    fill($("actors"), "option", options);
  }
  $("why").hidden = !(explanation && isAsked);
  $("why-hint").hidden = !$("why").hidden;
  if ($("why").hidden) {
    const lack = isAsked ? `There is no actor ${actorId} now.` : "The page is paused. Resume it to ask the server.";
    const hint = actorId ? lack : "Click an actor on the map, or type its id.";
    $("why-hint").textContent = player ? hint : "Pick a player, and then an actor on the map.";
    return;
  }
  const { actor, sent, reason, delivery, fields } = explanation;
  paint($("verdict"), { text: `${actor} is ${sent ? "" : "not "}sent to ${player.name}`, className: sent ? "good" : "warning" });
  $("reason").textContent = reason;
  $("delivery").textContent = delivery;
  const rows = fields.map((field) => {
    const text = field.sent ? "sent" : field.when.replaceAll("When.", "") || "not sent";
    const changes = { text, title: field.when, className: field.sent ? "text name good" : "text name quiet" };
    return { cells: [field.name, { text: field.value, className: "text name" }, changes] };
  });
  fillTable("fields", rows);
}
