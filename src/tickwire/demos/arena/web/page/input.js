// Turns the keyboard, the mouse and touches into controls. Points are in the window's pixels.

/** @typedef {import("./tickwire.js").Vec2} Vec2 */

const STICK_PX = 50;
/** A touch that strays no further is a tap. */
const TAP_PX = 10;
const ROCKET_BUTTON = 2;

export class Input {
  /** @type {Set<string>} Keys, and "laser" and "rocket". */
  #held = new Set();
  /** @type {Set<string>} Pressed since the last frame, so that a quick tap still counts. */
  #tapped = new Set();
  /** @type {Vec2 | null} */
  #target = null;
  /** @type {{id: number, from: Vec2, to: Vec2, isTap: boolean} | null} */
  #stick = null;
  /** @type {Set<number>} The pointers that fire. */
  #triggers = new Set();

  /** @param {HTMLElement} rocketButton */
  constructor(rocketButton) {
    addEventListener("keydown", (event) => event.target instanceof HTMLInputElement || this.#set(event.code, true));
    addEventListener("keyup", (event) => this.#set(event.code, false));
    addEventListener("blur", () => this.#held.clear());
    addEventListener("contextmenu", (event) => isOnControl(event) || event.preventDefault());
    addEventListener("pointerdown", (event) => isOnControl(event) || this.#onDown(event));
    addEventListener("pointermove", (event) => this.#onMove(event));
    addEventListener("pointerup", (event) => this.#onUp(event));
    addEventListener("pointercancel", (event) => this.#onUp(event));
    rocketButton.onpointerdown = () => this.#set("RocketButton", true);
    rocketButton.onpointerup = rocketButton.onpointerleave = () => this.#set("RocketButton", false);
  }

  /** @param {PointerEvent} event */
  #onDown(event) {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const at = pointOf(event);
    if (event.pointerType === "touch" && !this.#stick && at.x < innerWidth / 2) {
      this.#stick = { id: event.pointerId, from: at, to: at, isTap: true };
    } else {
      this.#triggers.add(event.pointerId);
      this.#onMove(event);
    }
  }

  /** A second mouse button makes no pointerdown, but only a move with other `buttons`.
   * @param {PointerEvent} event */
  #onMove(event) {
    const [at, stick] = [pointOf(event), this.#stick];
    if (event.pointerId === stick?.id) {
      stick.to = at;
      stick.isTap &&= Math.hypot(at.x - stick.from.x, at.y - stick.from.y) <= TAP_PX;
    } else if (this.#triggers.has(event.pointerId)) {
      this.#target = at;
      this.#set("laser", Boolean(event.buttons & ~ROCKET_BUTTON));
      this.#set("rocket", Boolean(event.buttons & ROCKET_BUTTON));
    } else if (event.pointerType !== "touch") {
      this.#target = at;
    }
  }

  /** @param {PointerEvent} event */
  #onUp(event) {
    if (event.pointerId === this.#stick?.id) {
      if (this.#stick.isTap && event.type === "pointerup") {
        this.#target = this.#stick.from;
        this.#tapped.add("laser");
      }
      this.#stick = null;
    } else if (this.#triggers.delete(event.pointerId) && !this.#triggers.size) {
      for (const weapon of ["laser", "rocket"]) this.#set(weapon, false);
    }
  }

  /** @param {string} name @param {boolean} isDown */
  #set(name, isDown) {
    if (isDown && !this.#held.has(name)) this.#tapped.add(name);
    if (isDown) this.#held.add(name);
    else this.#held.delete(name);
  }

  /**
   * @param {Vec2} ship Where the player's ship is in the arena.
   * @param {import("./view.js").View} view
   * @returns {import("./arena.js").Controls}
   */
  read(ship, view) {
    /** @param {string[]} names */
    const on = (...names) => Number(names.some((name) => this.#held.has(name) || this.#tapped.has(name)));
    const push = {
      x: on("KeyD", "ArrowRight") - on("KeyA", "ArrowLeft"),
      y: on("KeyS", "ArrowDown") - on("KeyW", "ArrowUp"),
    };
    if (this.#stick && !this.#stick.isTap) {
      const { from, to } = this.#stick;
      const reach = Math.max(Math.hypot(to.x - from.x, to.y - from.y), STICK_PX);
      Object.assign(push, { x: (to.x - from.x) / reach, y: (to.y - from.y) / reach });
    }
    const target = this.#target && view.positionAt(this.#target);
    const controls = {
      move: view.unturned(push),
      aim: target ? Math.atan2(target.y - ship.y, target.x - ship.x) : 0,
      laser: on("laser") > 0,
      rocket: on("rocket", "Space", "RocketButton") > 0,
    };
    this.#tapped.clear();
    return controls;
  }
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  return { x: clientX, y: clientY };
}

/** @param {Event} event */
function isOnControl({ target }) {
  return target instanceof Element && Boolean(target.closest("button, label, #notice"));
}
