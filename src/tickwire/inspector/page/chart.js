// A chart of figures over time. Its legend shows the newest values, or those under the pointer.

const AXIS_WIDTH = 58;

class Chart {
  /** `least` is the lowest that the top of the scale may be, so that noise does not look like news. */
  constructor(id, format, least) {
    Object.assign(this, { format, least, series: [], points: [], pointer: null });
    this.canvas = $(id).appendChild(document.createElement("canvas"));
    this.legend = $(id).appendChild(document.createElement("figcaption"));
    this.legend.className = "legend";
    this.canvas.onpointermove = (event) => this.point(event.offsetX);
    this.canvas.onpointerleave = () => this.point(null);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** A series is `{name, colour, read(point), stacked}`. `limit` is drawn as a line when it is within the scale. */
  show(series, history, { end, span }, limit = Infinity) {
    Object.assign(this, { series, end, span, limit, points: history.filter((point) => point.time_s >= end - span) });
    this.draw();
  }

  point(pointer) {
    this.pointer = pointer;
    this.draw();
  }

  draw() {
    const { pen, width, height } = surface(this.canvas);
    const { points, series } = this;
    let base = points.map(() => 0);
    const layers = series.map((one) => {
      const below = base;
      const values = points.map((point, at) => one.read(point) + (one.stacked ? below[at] : 0));
      if (one.stacked) base = values;
      return { ...one, below, values };
    });
    // One spike in a line must not flatten the stack beneath it, so such a line may leave the scale.
    const highest = Math.min(Math.max(...layers.flatMap((layer) => layer.values)), 2 * Math.max(0, ...base) || Infinity);
    const top = 2 * roundUp(Math.max(this.least, highest) / 2);
    const xs = points.map((point) => width - 1 - ((this.end - point.time_s) / this.span) * (width - AXIS_WIDTH - 1));
    const y = (value) => height - 7 - (value / top) * (height - 14);
    const path = (values) => values.map((value, at) => [xs[at], y(value)]);

    for (const value of [0, top / 2, top]) this.rule(pen, width, y(value), this.format(value), "--line");
    for (const layer of layers) {
      pen.fillStyle = pen.strokeStyle = resolved(layer.colour);
      trace(pen, layer.stacked ? [...path(layer.values), ...path(layer.below).reverse()] : path(layer.values));
      pen.lineWidth = 1.5;
      if (layer.stacked) pen.fill();
      else pen.stroke();
    }
    if (this.limit <= top) this.rule(pen, width, y(this.limit), "", "--problem");

    let picked = points.length - 1;
    if (this.pointer !== null && points.length) {
      picked = xs.reduce((best, x, at) => (Math.abs(x - this.pointer) < Math.abs(xs[best] - this.pointer) ? at : best), 0);
      Object.assign(pen, { fillStyle: resolved("--quiet"), textAlign: "left" });
      pen.fillRect(xs[picked], 0, 1, height);
      pen.fillText(`${Math.round(this.end - points[picked].time_s)} s ago`, AXIS_WIDTH + 4, 16);
    }
    const valueOf = (one) => (points.length ? this.format(one.read(points[picked])) : "–");
    fill(this.legend, "span", series.map((one) => ({ text: `${one.name} ${valueOf(one)}`, colour: one.colour })));
  }

  rule(pen, width, y, label, colour) {
    pen.fillStyle = resolved(colour);
    pen.fillRect(AXIS_WIDTH, Math.round(y), width, 1);
    Object.assign(pen, { fillStyle: resolved("--quiet"), textAlign: "right" });
    pen.fillText(label, AXIS_WIDTH - 6, y);
  }
}

const line = (name, key, colour) => ({ name, colour: palette(colour), read: (point) => point[key] });
const IN_AND_OUT = [line("sent", "sent_bytes_s", 0), line("received", "received_bytes_s", 1)];
