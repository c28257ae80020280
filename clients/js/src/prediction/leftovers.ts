import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import { interpolate } from "./blending";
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

  /** Its new place, once that is known. Until then a predicted one is where it was last drawn, and runs on unseen. */
  value(entity: Entity, field: FieldPart): number[] | undefined {
    const due = this.#due(entity);
    if (due === undefined) return this.#entities.get(entity)?.pose?.[entity.layout.smooth.indexOf(field)];
    return entity.held && field.predicted ? undefined : interpolate(entity.history, field, due);
  }

  #due(entity: Entity): number | undefined {
    const old = this.#entities.get(entity);
    if (old && entity.link.teleports !== old.teleports)
      old.due ??= entity.history.newest.tick + entity.link.interval - 1;
    return old?.due;
  }

  without(drawn: Set<Entity>): Set<Entity> {
    return this.#entities.size ? new Set([...drawn].filter((entity) => !this.#entities.has(entity))) : drawn;
  }

  /** After the corrections of a frame. */
  release(viewTick: number, newestTick: number): void {
    // The map may take long to load.
    if (newestTick > this.#cutTick) this.#givenUpAt ??= newestTick + PATIENCE_S / this.tickS;
    if (newestTick > (this.#givenUpAt ?? Infinity)) this.#entities.clear();
    for (const entity of this.#entities.keys()) {
      const due = this.#due(entity);
      if (due === undefined) continue;
      const isAhead = entity.layout.smooth.every(({ predicted }) => entity.held && predicted);
      if (viewTick >= due || isAhead) this.#entities.delete(entity);
    }
  }
}
