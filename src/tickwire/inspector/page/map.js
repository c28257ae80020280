// The map: every actor that has a position. With a player picked, what they do not hold is hollow.

const PICK_PIXELS = 14;
const MAX_LABELS = 24;
const MARGIN_PIXELS = 22;

class WorldMap {
  constructor(onPick) {
    Object.assign(this, { canvas: $("map"), world: null, axes: null, bounds: null, camera: null, dots: [] });
    const { canvas } = this;
    let pressed = null;
    canvas.onpointerdown = (event) => (pressed = { event, camera: this.view, moved: false });
    canvas.onpointermove = (event) => {
      const dot = this.nearest(event);
      canvas.title = dot ? `${dot.name} ${dot.id}` : "";
      if (!event.buttons || !pressed?.camera) return;
      const [dx, dy] = [event.clientX - pressed.event.clientX, event.clientY - pressed.event.clientY];
      const { x, y, scale } = pressed.camera;
      if ((pressed.moved ||= Math.hypot(dx, dy) > 4)) this.look({ x: x - dx / scale, y: y - dy / scale, scale });
    };
    canvas.onclick = (event) => pressed?.moved || onPick(this.nearest(event)?.id ?? 0);
    canvas.onwheel = (event) => {
      if ((event.ctrlKey || event.metaKey) && this.view) this.zoom(event);
    };
    $("fit").onclick = () => this.refit();
    $("plane").onchange = () => {
      this.axes = $("plane").value.split(",").map(Number);
      this.refit();
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  show(world, names, playerId, actorId) {
    Object.assign(this, { world, names, playerId, actorId });
    const placed = world.classes.filter((cls) => cls.axes && cls.ids.length);
    $("plane").hidden = !placed.some((cls) => cls.axes.length > 2);
    if (!this.axes && !$("plane").hidden) this.chooseGround(placed);
    const legend = world.classes.map((cls, number) => {
      const remark = !cls.axes ? " (no position)" : cls.ids.length < cls.count ? ` (${count(cls.ids.length)} drawn)` : "";
      const held = playerId ? `${count(cls.held)} of ` : "";
      return { text: `${cls.name} ${held}${count(cls.count)}${remark}`, colour: palette(number) };
    });
    fill($("map-legend"), "span", legend);
    this.draw();
  }

  /** Games differ on which axis is up. It is taken to be the one along which the actors are least spread. */
  chooseGround(placed) {
    const spreads = [0, 1, 2].map((axis) => {
      const [low, high] = extent(placed.flatMap((cls) => cls.axes[axis] ?? [0]));
      return high - low;
    });
    if (!Math.max(...spreads)) return;
    this.axes = [0, 1, 2].filter((axis) => axis !== spreads.lastIndexOf(Math.min(...spreads)));
    $("plane").value = this.axes.join();
  }

  refit() {
    this.bounds = null;
    this.look(null);
  }

  look(camera) {
    this.camera = camera;
    this.draw();
  }

  zoom(event) {
    event.preventDefault();
    const { x, y, scale: old } = this.view;
    const scale = old * Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 120);
    const [dx, dy] = [event.offsetX - this.canvas.clientWidth / 2, event.offsetY - this.canvas.clientHeight / 2];
    this.look({ x: x + dx / old - dx / scale, y: y + dy / old - dy / scale, scale });
  }

  nearest({ offsetX, offsetY }) {
    let [best, least] = [null, PICK_PIXELS];
    for (const dot of this.dots) {
      const distance = Math.hypot(dot.at[0] - offsetX, dot.at[1] - offsetY);
      if (distance < least) [best, least] = [dot, distance];
    }
    return best;
  }

  /** The bounds only grow, so that the picture holds still while the actors move. */
  fitted(points, width, height) {
    this.bounds = [0, 1].map((axis) => extent([...(this.bounds?.[axis] ?? []), ...points.map((point) => point[axis])]));
    const [[left, right], [top, bottom]] = this.bounds;
    const room = (pixels, length) => (pixels - 2 * MARGIN_PIXELS) / Math.max(length, 10);
    const scale = Math.min(room(width, right - left), room(height, bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
  }

  draw() {
    const { pen, width, height } = surface(this.canvas);
    if (!this.world || width <= 2 * MARGIN_PIXELS) return;
    const { classes, viewpoints, players } = this.world;
    const flat = (point) => (this.axes ?? [0, 1]).map((axis) => point[axis] ?? 0);
    this.dots = classes.flatMap(({ name, axes, ids, seen }, number) =>
      (axes ? ids : []).map((id, row) => ({ id, name, number, seen: seen[row], place: flat(axes.map((axis) => axis[row])) })),
    );
    pen.fillStyle = resolved("--quiet");
    if (!this.dots.length) return pen.fillText("No actor has a vector field named position.", 16, 24);
    const places = [...this.dots.map((dot) => dot.place), ...viewpoints.map(flat)];
    const { x, y, scale } = (this.view = this.camera ?? this.fitted(places, width, height));
    const pixel = (place) => [width / 2 + (place[0] - x) * scale, height / 2 + (place[1] - y) * scale];
    const circle = (at, radius) => {
      pen.beginPath();
      pen.arc(...at, radius, 0, 2 * Math.PI);
    };
    const colours = classes.map((_, number) => resolved(palette(number)));

    this.drawGrid(pen, width, height);
    classes.forEach((cls, number) => {
      pen.fillStyle = pen.strokeStyle = colours[number];
      for (const viewpoint of cls.reach ? viewpoints : []) {
        circle(pixel(flat(viewpoint)), cls.reach * scale);
        pen.globalAlpha = 0.05;
        pen.fill();
        pen.globalAlpha = 0.6;
        pen.stroke();
      }
    });
    const radius = this.dots.length > 1500 ? 1.5 : this.dots.length > 150 ? 2.5 : 4;
    // The commonest classes go underneath.
    for (const dot of this.dots.sort((a, b) => classes[b.number].count - classes[a.number].count)) {
      const held = dot.seen || !this.playerId;
      Object.assign(pen, { globalAlpha: held ? 1 : 0.45, fillStyle: colours[dot.number], strokeStyle: colours[dot.number] });
      circle((dot.at = pixel(dot.place)), classes[dot.number].count <= MAX_LABELS ? 4 : radius);
      if (held) pen.fill();
      else pen.stroke();
    }
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1.5, strokeStyle: resolved("--text"), textAlign: "center" });
    for (const dot of this.dots.filter((dot) => dot.id === this.actorId)) {
      circle(dot.at, 8);
      pen.stroke();
    }
    for (const player of players.filter((player) => players.length <= MAX_LABELS || player.id === this.playerId)) {
      const [left, top] = pixel(flat(player.at));
      pen.fillStyle = resolved(player.id === this.playerId ? "--text" : "--quiet");
      const label = [this.names.get(player.id).slice(0, 20), left, top - 16];
      Object.assign(pen, { lineWidth: 4, strokeStyle: resolved("--well") });
      pen.strokeText(...label);
      pen.fillText(...label);
    }
  }

  drawGrid(pen, width, height) {
    const { x, y, scale } = this.view;
    const step = roundUp(60 / scale);
    const lines = (centre, pixels) => {
      const first = Math.ceil((centre - pixels / 2 / scale) / step);
      return Array.from({ length: pixels / 60 + 1 }, (_, at) => Number(((first + at) * step).toPrecision(12))).map(
        (value) => [value, Math.round(pixels / 2 + (value - centre) * scale)],
      );
    };
    pen.fillStyle = resolved("--line");
    for (const [, at] of lines(x, width)) pen.fillRect(at, 0, 1, height);
    for (const [, at] of lines(y, height)) pen.fillRect(0, at, width, 1);
    pen.fillStyle = resolved("--quiet");
    for (const [value, at] of lines(x, width)) if (at > 30) pen.fillText(value, at + 4, height - 8);
    for (const [value, at] of lines(y, height)) if (at < height - 24) pen.fillText(value, 4, at + 9);
  }
}

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}
