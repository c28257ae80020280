// Helpers for the other scripts, which are joined into one module. Whatever comes from the server is set as text.

const $ = (id) => document.getElementById(id);
const palette = (number) => `--c${number % 8}`;
const resolved = (variable) => getComputedStyle(document.documentElement).getPropertyValue(variable);

const trimmed = (value) => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(value < 1 ? 2 : 3)));
const count = (value) => value.toLocaleString("en");
const ms = (value) => `${trimmed(Number(value.toFixed(2)))} ms`;
const wholeMs = (value) => (value < 10 ? ms(Number(value.toFixed(1))) : `${Math.round(value)} ms`);
const percent = (share) => `${trimmed(Number((share * 100).toFixed(1)))}%`;
const perSecond = (value) => `${trimmed(Number(value.toFixed(1)))}/s`;
const rate = (value) => `${size(value)}/s`;

function duration(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return parts.map((part, at) => String(part).padStart(at ? 2 : 1, "0")).join(":");
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${power ? trimmed(bytes / 1000 ** power) : Math.round(bytes)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** Makes an element match `{text, className, title, colour, share}`. Equal text is left alone, so it stays selected. */
function paint(element, look) {
  const { text = "", className = "", title = "", colour, share } = typeof look === "string" ? { text: look } : look;
  if (element.textContent !== text) element.textContent = text;
  Object.assign(element, { className, title });
  if (colour) element.style.setProperty("--colour", `var(${colour})`);
  if (share !== undefined) element.style.setProperty("--share", share);
}

/** Gives `parent` a child for each item. Children are reused, so that a refresh never takes a click or the focus away. */
function fill(parent, tag, items, update = paint) {
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  items.forEach((item, at) => update(parent.children[at] ?? parent.appendChild(document.createElement(tag)), item));
}

function fillTable(id, rows, update = () => {}) {
  fill($(id).tBodies[0], "tr", rows, (element, row) => {
    element.className = row.className ?? "";
    fill(element, "td", row.cells);
    update(element, row);
  });
}

/** Clears a canvas, and gives a context that draws sharply in CSS pixels. */
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { pen, width, height };
}

function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** The least of 1, 2 or 5 times a power of ten that is not below `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((step) => step * power >= value * (1 - 1e-9));
}
