// The part of game.py that the page predicts.

export const HALF_WIDTH = 27;
export const HALF_HEIGHT = 16.5;
export const SHIP_RADIUS = 0.9;
const THRUST = 60;
const DRAG = 5;
const LASER_RANGE = 30;
export const LASER_TICKS = 10;
const ROCKET_TICKS = 24;
const ROCKET_SPEED = 20;

/** @typedef {import("./tickwire.js").World<import("./arena.js").Arena>} World */

/**
 * Ship.simulate, without the laser's hit: that is the server's.
 * @param {World} world
 * @param {import("./arena.js").Ship} ship
 * @param {import("./arena.js").Controls} controls
 * @param {number} dt
 */
export function fly(world, ship, controls, dt) {
  const { position, velocity } = ship;
  const push = THRUST / Math.max(Math.hypot(controls.move.x, controls.move.y), 1);
  velocity.x += (controls.move.x * push - velocity.x * DRAG) * dt;
  velocity.y += (controls.move.y * push - velocity.y * DRAG) * dt;
  if (Math.hypot(velocity.x, velocity.y) <= 0.05) velocity.x = velocity.y = 0;
  position.x = Math.min(Math.max(position.x + velocity.x * dt, -HALF_WIDTH), HALF_WIDTH);
  position.y = Math.min(Math.max(position.y + velocity.y * dt, -HALF_HEIGHT), HALF_HEIGHT);
  ship.heading = controls.aim;
  ship.cooldown = Math.max(ship.cooldown - 1, 0);
  ship.reloading = Math.max(ship.reloading - 1, 0);
  if (controls.rocket && !ship.reloading) {
    ship.reloading = ROCKET_TICKS;
    const { heading, owner } = ship;
    world.spawn("Rocket", { position: along(position, heading, SHIP_RADIUS), heading }, { owner });
  }
  if (controls.laser && !ship.cooldown) ship.cooldown = LASER_TICKS;
}

/**
 * Rocket.step, without the damage.
 * @param {World} world
 * @param {import("./arena.js").Rocket} rocket
 * @param {number} dt
 */
export function burn(world, rocket, dt) {
  rocket.position = along(rocket.position, rocket.heading, ROCKET_SPEED * dt);
  rocket.fuel--;
  const { x, y } = rocket.position;
  /** @param {import("./arena.js").Ship} ship */
  const hits = ({ position, owner }) =>
    Math.hypot(position.x - x, position.y - y) < SHIP_RADIUS + 0.3 && owner !== rocket.owner;
  if (world.rewind(rocket.owner, () => world.all("Ship").some(hits)) || !rocket.fuel) world.despawn(rocket);
}

/**
 * Ship.trace_laser: how far the beam goes, and whether one of these ships ends it.
 * @param {import("./arena.js").Ship} ship
 * @param {import("./arena.js").Ship[]} ships
 * @returns {[length: number, hit: boolean]}
 */
export function traceLaser({ id, position, heading }, ships) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  let reach = LASER_RANGE;
  for (const other of ships) {
    const [x, y] = [other.position.x - position.x, other.position.y - position.y];
    const ahead = x * cos + y * sin;
    if (other.id !== id && ahead > 0 && ahead < reach && Math.abs(y * cos - x * sin) < SHIP_RADIUS) reach = ahead;
  }
  return [reach, reach < LASER_RANGE];
}

/** @param {import("./tickwire.js").Vec2} start @param {number} angle @param {number} distance */
export function along({ x, y }, angle, distance) {
  return { x: x + Math.cos(angle) * distance, y: y + Math.sin(angle) * distance };
}
