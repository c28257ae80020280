import type { Entity } from "../replication/entity";
import type { Picture } from "./picture";
import type { Returns } from "./returns";
import type { Track } from "./track";

/** The server may be this much later, as when an input was. */
export const LATE_TICKS = 3;

/**
 * Actors that predicted code has despawned although they are not predicted, such as a coin that a pawn picks up. Each is
 * out of the client's world from that tick on, until the server despawns it too or turns out not to have.
 */
export class Removals {
  readonly ticks = new Map<Entity, number>();
  /** Whose code despawned each. */
  readonly #removers = new WeakMap<Entity, Track | undefined>();
  /** Those of which the page has been told. */
  readonly #announced = new Set<Entity>();

  constructor(
    readonly picture: Picture,
    readonly returns: Returns,
  ) {}

  add(entity: Entity, tick: number, remover?: Track): void {
    this.ticks.set(entity, tick);
    this.#removers.set(entity, remover);
    entity.alive = false;
  }

  /** For a predicted spawn that the page has seen end, and that is not predicted now that the server's has come. */
  adopt({ entity, endedAt }: Track): void {
    this.add(entity, endedAt);
    this.returns.doubted.delete(entity);
    this.#announced.add(entity);
  }

  /** Before a correction. If what a despawn did to its remover, such as a score, is wrong, the despawn was too. */
  doubt(remover: Track, tick: number): void {
    for (const [entity, removedAt] of this.ticks) {
      if (this.#removers.get(entity) !== remover || removedAt > tick || this.picture.isEnding(entity)) continue;
      if (!remover.agrees(tick, remover.effectsOf(removedAt))) this.#restore(entity);
    }
  }

  /** Before a replay of the ticks after `since`. */
  undo(since: number, now: number): void {
    for (const [entity, tick] of this.ticks) {
      if (tick <= since) continue;
      this.#restore(entity);
      if (this.#announced.has(entity)) this.returns.doubt(entity, now);
    }
  }

  /** The server would have despawned by now what went up to this tick. A later version says as much. */
  settle(tick: number): void {
    for (const [entity, removedAt] of this.ticks) {
      if (this.picture.isEnding(entity)) continue;
      if (removedAt <= tick || entity.history.newest.tick >= removedAt + LATE_TICKS) this.#restore(entity);
    }
    this.announce();
  }

  /** Bring back those of whose remover and tick the server has had its say. */
  heed(isAnswered: (remover: Track | undefined, tick: number) => boolean): void {
    for (const [entity, removedAt] of this.ticks) {
      if (isAnswered(this.#removers.get(entity), removedAt) && !this.picture.isEnding(entity)) this.#restore(entity);
    }
    this.announce();
  }

  /** After a pause. `later` gives the new tick for what a remover did in an old one. */
  move(later: (remover: Track | undefined, tick: number) => number): void {
    for (const [entity, removedAt] of this.ticks) this.ticks.set(entity, later(this.#removers.get(entity), removedAt));
  }

  cancel(entity: Entity): void {
    if (!this.ticks.has(entity) && !this.returns.doubted.delete(entity)) return;
    this.#restore(entity);
    this.announce();
  }

  /** The server has despawned it. */
  forget(entity: Entity): void {
    this.ticks.delete(entity);
    this.#announced.delete(entity);
  }

  #restore(entity: Entity): void {
    this.ticks.delete(entity);
    entity.alive = true;
  }

  /** What a replay has undone and done again is no news. */
  announce(): void {
    for (const entity of this.#announced) {
      if (this.ticks.has(entity) || this.returns.doubted.has(entity)) continue;
      this.#announced.delete(entity);
      this.picture.arrive(entity);
    }
    for (const entity of this.ticks.keys()) {
      if (this.#announced.has(entity)) continue;
      this.#announced.add(entity);
      this.picture.leave(entity);
    }
  }
}
