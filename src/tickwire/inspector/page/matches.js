// The table of a server's matches. The server sorts it and cuts it short, since there may be thousands.

const MATCH_COLUMNS = [
  ["Load", "load", percent],
  ["Exceptions", "failures", count],
  ["Players", "players", count],
  ["Spectators", "spectators", count],
  ["Relayed", "relayed", count],
  ["Actors", "actors", count],
  ["Worst RTT", "rtt_ms", wholeMs],
  ["Worst loss", "loss", percent],
  ["Sent", "sent_bytes_s", rate],
  ["Age", "age_s", duration],
];
const MATCH_TROUBLES = { load: [0.1, "warning"], failures: [1, "problem"] };
const matchName = ({ number, code }) => `#${number} ${code ?? "(private)"}`;

function showMatches(matches, total, order) {
  // In a pause the server is not asked, so only these can be put in order.
  const rows = matches.toSorted((a, b) => b[order] - a[order]).map((match) => ({
    number: match.number,
    cells: [
      matchName(match),
      { text: match.open ? match.state : `${match.state}, shut`, className: match.state === "asleep" ? "text quiet" : "text" },
      { text: match.links ?? "", className: match.links === "emulated" ? "text quiet" : "text warning" },
      ...MATCH_COLUMNS.map(([, key, format]) => {
        const [limit, level] = MATCH_TROUBLES[key] ?? [Infinity];
        return { text: format(match[key]), className: match[key] >= limit ? level : "" };
      }),
    ],
  }));
  fillTable("matches", rows, (element, { number }) => {
    element.tabIndex = 0;
    element.dataset.number = number;
  });
  fill($("matches").tHead.rows[0], "th", [["Match"], ["State"], ["Links"], ...MATCH_COLUMNS], (element, [heading, key]) => {
    if (!key) return paint(element, { text: heading, className: "text" });
    fill(element, "button", [heading]);
    element.dataset.key = key;
    element.ariaSort = key === order ? "descending" : null;
  });
  const left = total - rows.length;
  $("matches-note").textContent = !total ? "No match is running." : left > 0 ? `${count(left)} not shown.` : "";
}
