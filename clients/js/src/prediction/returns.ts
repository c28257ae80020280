import type { Entity } from "../replication/entity";
import type { Tracks } from "./tracks";

const DOUBT_S = 0.25;

/**
 * Actors whose predicted end the page has seen, and that a replay has brought back. Most corrections only put an end off
 * by a few ticks. So such an actor takes part in predicted code, but is out of the page's world between frames until it
 * has lived on for a while. If it ends again before that, the page hears nothing.
 */
export class Returns {
  /** Until which tick. */
  readonly doubted = new Map<Entity, number>();
  #areHidden = false;

  constructor(
    readonly known: Map<number, Entity>,
    readonly tracks: Tracks,
  ) {}

  /** If its picture has yet to reach the end, that is simply taken back. */
  doubt(entity: Entity, tick: number): void {
    const { drawn, smoothing } = this.tracks.picture;
    if (!entity.alive || drawn.has(entity) || this.doubted.has(entity)) return;
    this.doubted.set(entity, tick + Math.ceil(DOUBT_S / smoothing.tickS));
  }

  /** Before the page is told what has come or gone. */
  review(tick: number): void {
    for (const [entity, until] of this.doubted) if (!entity.alive || until <= tick) this.doubted.delete(entity);
  }

  /** After a frame's predicted code. */
  hide(): void {
    this.review(-Infinity);
    this.#areHidden = true;
    for (const entity of this.doubted.keys()) entity.alive = false;
  }

  /** Before the next frame's. */
  restore(): void {
    for (const entity of this.#areHidden ? this.doubted.keys() : []) {
      // One that is alive has stopped being predicted, and the page was told.
      if (entity.alive) this.doubted.delete(entity);
      else entity.alive = this.tracks.all.has(entity) || this.known.get(entity.id) === entity;
    }
    this.#areHidden = false;
  }
}
