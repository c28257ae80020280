// Draws the arena, in the game's own units.

import { along, HALF_HEIGHT, HALF_WIDTH, SHIP_RADIUS } from "./rules.js";

/**
 * @typedef {import("./tickwire.js").Vec2} Vec2
 * @typedef {import("./arena.js").Ship} Ship
 * @typedef {import("./arena.js").Rocket} Rocket
 */

const MARGIN = 1.7;
const HULL = new Path2D("M1.3 0 L-.8 .85 L-.4 0 L-.8 -.85 Z");
const WING = new Path2D("M1.3 0 L-.8 .85 L-.4 0 Z");
const TRAIL_S = 0.45;
const MAX_EFFECTS = 64;
const SPARKS = 26;
const STARS = Array.from({ length: 140 }, () => ({
  x: (2 * Math.random() - 1) * HALF_WIDTH,
  y: (2 * Math.random() - 1) * HALF_HEIGHT,
  size: 0.06 + 0.07 * Math.random(),
  alpha: 0.12 + 0.33 * Math.random(),
}));

/** The hues are those of the pygame window.
 * @param {Ship | Rocket} actor */
export function colourOf({ owner }, alpha = 1) {
  return `hsl(${(((owner?.id ?? 0) * 0.618) % 1) * 360} 100% 72% / ${alpha})`;
}

export class View {
  #pen;
  #scale = 1;
  /** In an upright window, the arena is drawn a quarter turn clockwise. */
  #isTurned = false;
  #now = 0;
  /** @type {{began: number, lastsS: number, draw: (age: number) => void}[]} */
  #effects = [];
  /** @type {WeakMap<object, (Vec2 & {at: number})[]>} */
  #trails = new WeakMap();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** A direction on the screen, as one in the arena.
   * @param {Vec2} direction */
  unturned({ x, y }) {
    return this.#isTurned ? { x: y, y: 0 - x } : { x, y };
  }

  /** @param {Vec2} point In the window's pixels. */
  positionAt(point) {
    const { x, y, width, height } = this.#pen.canvas.getBoundingClientRect();
    return this.unturned({ x: (point.x - x - width / 2) / this.#scale, y: (point.y - y - height / 2) / this.#scale });
  }

  /** @param {number} lastsS @param {(age: number) => void} draw Its argument runs from 0 to 1. */
  #add(lastsS, draw) {
    this.#effects = [...this.#effects.slice(-MAX_EFFECTS), { began: this.#now, lastsS, draw }];
  }

  /** @param {Ship} ship @param {number} length @param {boolean} hit */
  addBeam(ship, length, hit) {
    this.#add(0.3, (age) => {
      const { position, heading } = ship.smoothed;
      const end = along(position, heading, length);
      this.#line(position, end, colourOf(ship, 0.3 * (1 - age)), hit ? 0.55 : 0.3);
      this.#line(position, end, `rgb(255 255 255 / ${(hit ? 1 : 0.6) * (1 - age)})`, 0.08);
      if (hit) this.#glow(end, 2, `rgb(255 200 87 / ${1 - age})`);
    });
  }

  /** @param {Ship | Rocket} actor @param {Vec2} position */
  addExplosion(actor, position, size = 1) {
    const sparks = Array.from({ length: SPARKS }, () => [Math.random() * 2 * Math.PI, 1.5 + Math.random() * 4]);
    this.#add(0.9, (age) => {
      const spread = size * (1 - (1 - age) ** 3);
      this.#glow(position, 1.5 * size + 4 * spread, `rgb(255 150 80 / ${0.8 * (1 - age) ** 2})`);
      for (const [angle, reach] of sparks) {
        const [tail, tip] = [0.75, 1].map((share) => along(position, angle, reach * spread * share));
        this.#line(tail, tip, colourOf(actor, 1 - age), 0.1);
      }
    });
  }

  /** @param {number} amount */
  flash(amount) {
    this.#add(0.35, (age) => this.#frame(`rgb(250 80 80 / ${Math.min(amount / 25, 0.9) * (1 - age)})`, 0.5));
  }

  /** @param {import("./tickwire.js").World<import("./arena.js").Arena>} world @param {number} now In seconds. */
  draw(world, now) {
    const pen = this.#pen;
    this.#now = now;
    this.#fit();
    this.#drawFloor();
    pen.save();
    pen.clip(walls());
    pen.globalCompositeOperation = "lighter";
    for (const actor of world.drawn()) this.#drawTrail(actor);
    this.#effects = this.#effects.filter(({ began, lastsS }) => now - began < lastsS);
    for (const { began, lastsS, draw } of this.#effects) draw((now - began) / lastsS);
    for (const rocket of world.drawn("Rocket")) {
      this.#glow(rocket.position, 1.1, colourOf(rocket, 0.8));
      this.#line(rocket.position, along(rocket.position, rocket.heading, -0.45), "#fff", 0.22);
    }
    pen.restore();
    for (const ship of world.drawn("Ship")) this.#drawShip(ship);
  }

  #fit() {
    const { canvas } = this.#pen;
    const { clientWidth, clientHeight } = canvas;
    const [width, height] = [clientWidth, clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#isTurned = clientHeight > clientWidth;
    const [long, short] = this.#isTurned ? [clientHeight, clientWidth] : [clientWidth, clientHeight];
    this.#scale = Math.min(long / (HALF_WIDTH + MARGIN), short / (HALF_HEIGHT + MARGIN)) / 2;
    const zoom = this.#scale * devicePixelRatio;
    this.#pen.resetTransform();
    this.#pen.clearRect(0, 0, width, height);
    this.#pen.setTransform(zoom, 0, 0, zoom, width / 2, height / 2);
    if (this.#isTurned) this.#pen.rotate(Math.PI / 2);
    this.#pen.lineCap = this.#pen.lineJoin = "round";
  }

  #drawFloor() {
    const [right, bottom] = [HALF_WIDTH + SHIP_RADIUS, HALF_HEIGHT + SHIP_RADIUS];
    const grid = "rgb(110 140 255 / 0.08)";
    this.#pen.fillStyle = "rgb(9 12 24 / 0.7)";
    this.#pen.fill(walls());
    for (let x = -27; x <= 27; x += 3) this.#line({ x, y: -bottom }, { x, y: bottom }, grid, 0.05);
    for (let y = -15; y <= 15; y += 3) this.#line({ x: -right, y }, { x: right, y }, grid, 0.05);
    for (const { x, y, size, alpha } of STARS) {
      this.#pen.fillStyle = `rgb(190 205 255 / ${alpha})`;
      this.#pen.fillRect(x, y, size, size);
    }
    this.#frame("rgb(110 140 255 / 0.08)", 0.6);
    this.#frame("rgb(130 160 255 / 0.55)", 0.08);
  }

  /** @param {Ship | Rocket} actor */
  #drawTrail(actor) {
    const here = { ...actor.position, at: this.#now };
    const trail = [...(this.#trails.get(actor) ?? []).filter(({ at }) => this.#now - at < TRAIL_S), here];
    this.#trails.set(actor, trail);
    this.#pen.lineCap = "butt";
    trail.slice(1).forEach((to, number) => {
      const from = trail[number];
      const fresh = 1 - (this.#now - to.at) / TRAIL_S;
      const respawned = Math.hypot(to.x - from.x, to.y - from.y) > 1 + 30 * (to.at - from.at);
      if (!respawned) this.#line(from, to, colourOf(actor, 0.4 * fresh), fresh * (actor.$type === "Ship" ? 0.6 : 0.3));
    });
    this.#pen.lineCap = "round";
  }

  /** @param {Ship} ship */
  #drawShip(ship) {
    const pen = this.#pen;
    const { position, heading } = ship;
    pen.globalAlpha = ship.owner?.connected === false ? 0.35 : 1;
    this.#glow(position, 2.4, colourOf(ship, 0.28));
    pen.save();
    pen.translate(position.x, position.y);
    if (ship.role === "autonomous") {
      Object.assign(pen, { strokeStyle: colourOf(ship, 0.6), lineWidth: 0.06 });
      pen.beginPath();
      pen.arc(0, 0, 1.5, 0, 2 * Math.PI);
      pen.stroke();
    }
    pen.rotate(heading);
    pen.scale(SHIP_RADIUS, SHIP_RADIUS);
    pen.fillStyle = colourOf(ship);
    pen.fill(HULL);
    pen.fillStyle = "rgb(8 10 30 / 0.3)";
    pen.fill(WING);
    pen.restore();
    this.#drawTag(ship);
    pen.globalAlpha = 1;
  }

  /** Its health and its name, upright and inside the walls.
   * @param {Ship} ship */
  #drawTag(ship) {
    const pen = this.#pen;
    const { position } = ship;
    const [x, y] = this.#isTurned ? [-position.y, position.x] : [position.x, position.y];
    const [right, bottom] = this.#isTurned ? [HALF_HEIGHT, HALF_WIDTH] : [HALF_WIDTH, HALF_HEIGHT];
    const side = y < 3.5 - bottom ? 1 : -1; // Under the ship when there is no room above.
    pen.save();
    if (this.#isTurned) pen.rotate(-Math.PI / 2);
    const left = { x: x - 0.9, y: y + 1.85 * side };
    this.#line(left, along(left, 0, 1.8), "#252c42", 0.18);
    this.#line(left, along(left, 0, 0.018 * ship.health), ship.health > 35 ? "#68dc96" : "#fa6868", 0.18);
    pen.scale(1 / this.#scale, 1 / this.#scale);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    pen.fillStyle = colourOf(ship);
    const reach = (right + SHIP_RADIUS) * this.#scale - pen.measureText(ship.name).width / 2 - 3;
    pen.fillText(ship.name, Math.min(Math.max(x * this.#scale, -reach), reach), left.y * this.#scale + 10 * side);
    pen.restore();
  }

  /** @param {string} strokeStyle @param {number} lineWidth */
  #frame(strokeStyle, lineWidth) {
    Object.assign(this.#pen, { strokeStyle, lineWidth }).stroke(walls());
  }

  /** @param {Vec2} from @param {Vec2} to @param {string} strokeStyle @param {number} lineWidth */
  #line(from, to, strokeStyle, lineWidth) {
    const pen = Object.assign(this.#pen, { strokeStyle, lineWidth });
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
    pen.stroke();
  }

  /** @param {Vec2} centre @param {number} radius @param {string} colour With an alpha. */
  #glow({ x, y }, radius, colour) {
    const gradient = this.#pen.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, colour);
    gradient.addColorStop(1, colour.replace(/\/.*/, "/ 0)"));
    this.#pen.fillStyle = gradient;
    this.#pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  }
}

function walls() {
  const [x, y] = [HALF_WIDTH + SHIP_RADIUS, HALF_HEIGHT + SHIP_RADIUS];
  const path = new Path2D();
  path.roundRect(-x, -y, 2 * x, 2 * y, 0.8);
  return path;
}
