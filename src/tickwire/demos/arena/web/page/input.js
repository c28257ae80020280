// Turns the keyboard, the mouse and touches into controls.

/** @typedef {import("./tickwire.js").Vec2} Vec2 */

const STICK_PX = 50;

export class Input {
  /** @type {Set<string>} Keys, and "laser" and "rocket" for the pointer. */
  #held = new Set();
  /** @type {Set<string>} Pressed since the last frame, so that a quick tap still counts. */
  #tapped = new Set();
  /** @type {Vec2 | null} */
  #pointer = null;
  /** @type {{id: number, from: Vec2, to: Vec2} | null} */
  #stick = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    addEventListener("keydown", (event) => event.target instanceof HTMLInputElement || this.#press(event.code));
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      const at = { x: event.offsetX, y: event.offsetY };
      canvas.setPointerCapture(event.pointerId);
      if (event.pointerType === "touch" && at.x < canvas.clientWidth / 2) {
        this.#stick = { id: event.pointerId, from: at, to: at };
      } else {
        this.#pointer = at;
        this.#press(event.button === 2 ? "rocket" : "laser");
      }
    };
    canvas.onpointermove = (event) => {
      const at = { x: event.offsetX, y: event.offsetY };
      if (event.pointerId === this.#stick?.id) this.#stick.to = at;
      else this.#pointer = at;
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId === this.#stick?.id) this.#stick = null;
      else for (const weapon of ["laser", "rocket"]) this.#held.delete(weapon);
    };
  }

  /** @param {string} name */
  #press(name) {
    this.#held.add(name);
    this.#tapped.add(name);
  }

  /**
   * @param {Vec2} ship Where the player's ship is on the canvas.
   * @returns {import("./arena.js").Controls}
   */
  read(ship) {
    /** @param {string[]} names */
    const on = (...names) => Number(names.some((name) => this.#held.has(name) || this.#tapped.has(name)));
    const move = {
      x: on("KeyD", "ArrowRight") - on("KeyA", "ArrowLeft"),
      y: on("KeyS", "ArrowDown") - on("KeyW", "ArrowUp"),
    };
    if (this.#stick) {
      const { from, to } = this.#stick;
      const reach = Math.max(Math.hypot(to.x - from.x, to.y - from.y), STICK_PX);
      Object.assign(move, { x: (to.x - from.x) / reach, y: (to.y - from.y) / reach });
    }
    const aim = this.#pointer ? Math.atan2(this.#pointer.y - ship.y, this.#pointer.x - ship.x) : 0;
    const controls = { move, aim, laser: on("laser") > 0, rocket: on("rocket", "Space") > 0 };
    this.#tapped.clear();
    return controls;
  }
}
