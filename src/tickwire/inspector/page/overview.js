// The panels about the whole server.

const MAX_DESYNCS = 20;
const tickChart = new Chart("tick-chart", ms, 0.1);
const bandwidthChart = new Chart("bandwidth-chart", rate, 1000);
const orNothing = (rows) => (rows.length ? rows : [{ cells: [{ text: "None so far.", className: "quiet" }] }]);

function showOverview({ stats, map }, history, period) {
  const figures = stats.services.inspector;
  const phases = Object.keys(figures.tick.phase_ms).map((name, number) => ({
    name,
    colour: palette(number),
    stacked: true,
    read: (point) => point.phase_ms[name],
  }));
  const longest = { name: "longest tick", colour: "--text", read: (point) => point.max_ms };
  tickChart.show([...phases, longest], history, period, figures.tick.budget_ms);
  bandwidthChart.show(IN_AND_OUT, history, period);
  showTiles(stats, figures);
  if (map) showTraffic(figures, map.classes.map((cls) => cls.name));
  if (map) showCorrections(figures);

  const findings = figures.findings.map(({ level, text }) => ({ text, className: level }));
  fill($("findings"), "li", [...(figures.verdict ? [{ text: figures.verdict, className: "good" }] : []), ...findings]);
  // It never shrinks, so that the rows below do not keep moving under the pointer.
  $("findings").style.minHeight = `${$("findings").offsetHeight}px`;
  showDesyncs(stats.services.lockstep?.desyncs ?? []);
  const { inspector, ...services } = stats.services;
  paint($("services"), JSON.stringify({ drops: stats.drops, failures: stats.failures, ...services }, null, 2));
}

function showTiles(stats, figures) {
  const { tick, match } = figures;
  const players = figures.players?.length ?? stats.players;
  const each = (total) => (players ? `${rate(total / players)} a player` : "no players");
  const title = match ? `${figures.game} ${matchName(match)}` : figures.game;
  document.title = `${title} · tickwire inspector`;
  for (const [id, text] of Object.entries({
    game: title,
    where: [figures.map, `tick ${count(tick.number)}`, `up ${duration(figures.uptime_s)}`].filter(Boolean).join(" · "),
    "tick-mean": ms(tick.mean_ms),
    "tick-more": `max ${ms(tick.max_ms)} of ${ms(tick.budget_ms)}`,
    load: percent(tick.load),
    "load-more": `${count(stats.skipped_ticks)} ticks skipped in all`,
    "player-count": count(players),
    ...(figures.matches ? tilesOfMatches(stats.services.matches) : tilesOfGame(figures)),
    sent: rate(figures.sent_bytes_s),
    "sent-more": each(figures.sent_bytes_s),
    received: rate(figures.received_bytes_s),
    "received-more": each(figures.received_bytes_s),
  })) {
    $(id).textContent = text;
  }
}

function tilesOfGame({ max_players, match, actors, classes }) {
  return {
    "player-more": `of ${count(max_players)} seats${match?.spectators ? ` · ${count(match.spectators)} watching` : ""}`,
    "actor-count": count(actors),
    "actor-more": `${count(Math.round(classes.reduce((sum, cls) => sum + cls.records_s, 0)))} updates a second`,
  };
}

function tilesOfMatches({ matches, asleep, started, spectators, queued }) {
  return {
    "match-count": count(matches),
    "match-more": `${count(asleep)} asleep · ${count(started)} started`,
    "player-more": `${count(spectators)} watching · ${count(queued)} queued`,
  };
}

function showTraffic({ classes, calls, channels }, classOrder) {
  const cells = (row, peers, name, colour, ...more) => [
    { text: name, title: name },
    { className: "bar", colour, share: row.bytes_s / (peers[0].bytes_s || 1) },
    ...more,
    rate(row.bytes_s),
    { text: size(row.bytes), className: "quiet", title: `${count(Math.round(row.bytes))} bytes` },
  ];
  const directed = (row, peers, ...more) => {
    const sent = row.direction === "sent";
    return { cells: cells(row, peers, `${row.name} ${sent ? "out" : "in"}`, palette(sent ? 0 : 1), ...more) };
  };
  const classRows = classes.flatMap((cls) =>
    [cls, ...cls.fields.filter((field) => field.bytes)].map((row) => ({
      className: row === cls ? "group" : "member",
      cells: cells(row, classes, row.name, palette(classOrder.indexOf(cls.name))),
    })),
  );
  fillTable("classes", orNothing(classRows));
  fillTable("calls", orNothing(calls.map((row) => directed(row, calls, perSecond(row.count_s)))));
  fillTable("channels", orNothing(channels.map((row) => directed(row, channels))));
}

function showCorrections({ corrections, players }) {
  const names = new Map(players.map(({ id, name }) => [id, name]));
  const rows = corrections.map((row) => ({
    cells: [
      `${row.class}.${row.field}`,
      { text: `${row.class} ${row.actor}${row.is_own ? ", own pawn" : ""}`, className: "text name" },
      { text: names.get(row.player) ?? `player ${row.player}`, className: "text name" },
      perSecond(row.count_s),
      { text: count(row.count), className: "quiet" },
    ],
  }));
  fillTable("corrections", orNothing(rows));
}

function showDesyncs(reports) {
  $("desync-panel").hidden = !reports.length;
  fill($("desyncs"), "details", reports.slice(-MAX_DESYNCS), (element, report) => {
    if (!element.children.length) element.append(document.createElement("summary"), document.createElement("pre"));
    paint(element.children[0], `${report.name || `player ${report.player}`}, ${report.text}`);
    paint(element.children[1], JSON.stringify(report, null, 2));
  });
}
