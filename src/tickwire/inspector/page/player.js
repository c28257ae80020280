// The list of players, and the panels about the one who is picked.

const MAX_PLAYER_ROWS = 200;
const MAX_SUGGESTIONS = 50;
const COLUMNS = [
  ["Player", "name", String],
  ["Link", "state", String],
  ["RTT", "rtt_ms", wholeMs],
  ["Loss", "loss", percent],
  ["Sent", "sent_bytes_s", rate],
  ["Received", "received_bytes_s", rate],
  ["Corrections", "corrections", count],
  ["Sees", "actors", count],
];
const linkCharts = [
  [new Chart("rtt-chart", wholeMs, 10), [line("round trip", "rtt_ms", 0), line("jitter", "jitter_ms", 3)]],
  [new Chart("loss-chart", percent, 0.04), [line("loss", "loss", 4), line("ticks starved", "starved", 5)]],
  [new Chart("rate-chart", rate, 1000), IN_AND_OUT],
  [
    new Chart("corrections-chart", perSecond, 2),
    [line("corrections", "corrections_s", 2), line("missed inputs", "missed_inputs_s", 6)],
  ],
];

function showPlayers(players, pickedId, order) {
  const wanted = $("player-filter").value.trim().toLowerCase();
  const found = players.filter((player) => player.name.toLowerCase().includes(wanted) || String(player.id) === wanted);
  found.sort((a, b) => order.sign * ((a[order.key] > b[order.key]) - (a[order.key] < b[order.key])));
  const rows = found.slice(0, MAX_PLAYER_ROWS).map((player) => {
    const [, , ...numbers] = COLUMNS.map(([, key, format]) => format(player[key]));
    const state = player.state === "playing" && player.network ? "impaired" : player.state;
    const className = { impaired: "warning", "link down": "problem" }[state] ?? "quiet";
    const name = { text: player.name, title: `${player.name} (player ${player.id})` };
    return { id: player.id, cells: [name, { text: state, className }, ...numbers] };
  });
  fillTable("players", rows, (element, { id }) => {
    Object.assign(element, { tabIndex: 0, ariaCurrent: id === pickedId });
    element.dataset.id = id;
  });
  fill($("players").tHead.rows[0], "th", COLUMNS, (element, [heading, key]) => {
    fill(element, "button", [heading]);
    element.dataset.key = key;
    element.ariaSort = key !== order.key ? null : order.sign > 0 ? "ascending" : "descending";
  });
  const left = players.length - rows.length;
  $("players-note").textContent = !players.length ? "Nobody has joined." : left ? `${count(left)} not shown.` : "";
}

function showLink(player, history, period, controls) {
  $("link").hidden = !player;
  $("link-hint").hidden = Boolean(player);
  $("link-name").textContent = player?.name ?? "";
  if (!player) return;
  for (const [chart, series] of linkCharts) chart.show(series, history, period);
  const form = $("impair");
  const linkless = { "stand-in": "A stand-in has no link.", away: "This player has not come back yet." }[player.state];
  const barred = controls ? (linkless ?? "") : "This inspector is read-only.";
  Object.assign(form.firstElementChild, { disabled: Boolean(barred), title: barred });
  $("heal").disabled = !player.network;
  // The form follows the server only when that changes, so that a refresh does not wipe what is being typed.
  const shown = JSON.stringify([player.id, player.network]);
  if (form.dataset.shown === shown) return;
  form.dataset.shown = shown;
  for (const input of form.querySelectorAll("input")) {
    const value = player.network?.[input.name];
    input.value = value === undefined ? "" : input.name === "loss" ? Number((value * 100).toPrecision(6)) : value;
  }
}

function networkInForm() {
  const given = [...$("impair").querySelectorAll("input")].filter((input) => input.value !== "");
  return Object.fromEntries(given.map(({ name, valueAsNumber }) => [name, valueAsNumber / (name === "loss" ? 100 : 1)]));
}

function showExplanation({ explanation, map }, player, actorId) {
  if (document.activeElement !== $("actor")) {
    const options = map.classes.flatMap((cls) => cls.ids.slice(0, MAX_SUGGESTIONS).map((id) => `${cls.name} ${id}`));
    fill($("actors"), "option", options);
  }
  $("why").hidden = !explanation;
  $("why-hint").hidden = Boolean(explanation);
  if (!explanation) {
    const hint = actorId ? `There is no actor ${actorId} now.` : "Click an actor on the map, or type its id.";
    $("why-hint").textContent = player ? hint : "Pick a player, and then an actor on the map.";
    return;
  }
  const { actor, sent, reason, delivery, fields } = explanation;
  paint($("verdict"), { text: `${actor} is ${sent ? "" : "not "}sent to ${player.name}`, className: sent ? "good" : "warning" });
  $("reason").textContent = reason;
  $("delivery").textContent = delivery;
  const rows = fields.map((field) => {
    const text = field.sent ? "sent" : field.when.replaceAll("When.", "") || "not sent";
    const changes = { text, title: field.when, className: field.sent ? "text good" : "text quiet" };
    return { cells: [field.name, { text: field.value, title: field.value, className: "text" }, changes] };
  });
  fillTable("fields", rows);
}
