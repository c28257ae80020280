// The part of game.py that the page predicts.

export const HALF_WIDTH = 27;
export const HALF_HEIGHT = 16.5;
export const SHIP_RADIUS = 0.9;
const THRUST = 60;
const DRAG = 5;
const LASER_TICKS = 10;
const ROCKET_TICKS = 24;

/**
 * Ship.simulate, without the shots: those are the server's.
 * @param {import("./arena.js").Ship} ship
 * @param {import("./arena.js").Controls} controls
 * @param {number} dt
 */
export function fly(ship, controls, dt) {
  const { position, velocity } = ship;
  const push = THRUST / Math.max(Math.hypot(controls.move.x, controls.move.y), 1);
  velocity.x += (controls.move.x * push - velocity.x * DRAG) * dt;
  velocity.y += (controls.move.y * push - velocity.y * DRAG) * dt;
  if (Math.hypot(velocity.x, velocity.y) <= 0.05) velocity.x = velocity.y = 0;
  position.x = Math.min(Math.max(position.x + velocity.x * dt, -HALF_WIDTH), HALF_WIDTH);
  position.y = Math.min(Math.max(position.y + velocity.y * dt, -HALF_HEIGHT), HALF_HEIGHT);
  ship.heading = controls.aim;
  ship.cooldown = Math.max(ship.cooldown - 1, 0);
  if (!ship.cooldown) ship.cooldown = controls.rocket ? ROCKET_TICKS : controls.laser ? LASER_TICKS : 0;
}
