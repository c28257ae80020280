// The part of game.py that the page predicts.

export const HALF_WIDTH = 27;
export const HALF_HEIGHT = 16.5;
export const SHIP_RADIUS = 0.9;
const THRUST = 60;
const DRAG = 5;
const LASER_TICKS = 10;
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
  if (controls.rocket && !ship.cooldown) {
    ship.cooldown = ROCKET_TICKS;
    const { heading, owner } = ship;
    world.spawn("Rocket", { position: along(position, heading, SHIP_RADIUS), heading }, { owner });
  } else if (controls.laser && !ship.cooldown) {
    ship.cooldown = LASER_TICKS;
  }
}

/**
 * Rocket.step.
 * @param {World} world
 * @param {import("./arena.js").Rocket} rocket
 * @param {number} dt
 */
export function burn(world, rocket, dt) {
  rocket.position = along(rocket.position, rocket.heading, ROCKET_SPEED * dt);
  if (!--rocket.fuel) world.despawn(rocket);
}

/** @param {import("./tickwire.js").Vec2} start @param {number} angle @param {number} distance */
export function along({ x, y }, angle, distance) {
  return { x: x + Math.cos(angle) * distance, y: y + Math.sin(angle) * distance };
}
