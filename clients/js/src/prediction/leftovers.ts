import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import type { Picture } from "./picture";

/** An actor of which nothing is said in so much of the new map's updates is taken to be in its place. */
const PATIENCE_S = 2;

/**
 * Actors that the client still has at their places in the old map. They are not drawn in the new one. The server
 * teleports every actor that it keeps, but sends no states until the client has loaded the map.
 */
export class Leftovers {
  /** Each one's count of teleports in the old map, and the tick of the view at which it is in its new place. */
  readonly #entities = new Map<Entity, { teleports: number; due?: number; pose?: (number[] | undefined)[] }>();
  #cutTick = 0;
  #givenUpAt: number | undefined;

  constructor(
    readonly picture: Picture,
    readonly tickS: number,
  ) {}

  onMap(entities: Iterable<Entity>, tick: number): void {
    this.#entities.clear();
    this.#cutTick = tick;
    this.#givenUpAt = undefined;
    for (const entity of entities) {
      const { smooth, fields } = entity.layout;
      const isPlaced = smooth.length || fields.some(({ name }) => name === "position");
      const pose = entity.held ? smooth.map((field) => this.picture.value(entity, field)) : undefined;
      if (isPlaced) this.#entities.set(entity, { teleports: entity.link.teleports, pose });
    }
  }

  /** Where a predicted one was last drawn. If its despawn is late, it runs on unseen. */
  value(entity: Entity, field: FieldPart): number[] | undefined {
    return this.#entities.get(entity)?.pose?.[entity.layout.smooth.indexOf(field)];
  }

  without(drawn: Set<Entity>): Set<Entity> {
    return this.#entities.size ? new Set([...drawn].filter((entity) => !this.#entities.has(entity))) : drawn;
  }

  /** After the corrections of a frame. */
  release(viewTick: number, newestTick: number): void {
    // The map may take long to load.
    if (newestTick > this.#cutTick) this.#givenUpAt ??= newestTick + PATIENCE_S / this.tickS;
    if (newestTick > (this.#givenUpAt ?? Infinity)) this.#entities.clear();
    for (const [entity, old] of this.#entities) {
      if (entity.link.teleports === old.teleports) continue;
      old.due ??= entity.history.newest.tick + entity.link.interval - 1;
      const isAhead = entity.layout.smooth.every(({ predicted }) => entity.held && predicted);
      if (viewTick >= old.due || isAhead) this.#entities.delete(entity);
    }
  }
}
