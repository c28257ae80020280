import type { Entity } from "../replication/entity";
import type { FieldPart } from "../replication/layout";
import { same } from "../schema/kind";
import type { RealKind } from "../schema/numbers";
import { difference, moved } from "./blending";
import type { Track } from "./track";

/** Of a predicted actor. A player shoots from the present, with their pawn and with what that moves. */
export function isTarget({ entity, code }: Track, playerId: number): boolean {
  if (!entity.alive || !entity.layout.smooth.length) return false;
  return entity.link.ownerId !== playerId || (!!code.step && !entity.link.possessed && !entity.parentId);
}

/** Lag compensation for predicted actors: until `end`, each is between the two ticks that the player aimed at. */
export class Recall {
  readonly #moved = new Map<Entity, { track: Track; fields: [FieldPart, present: unknown, past: number[]][] }>();

  /** `tick` is the one that is running. */
  constructor(
    tracks: Track[],
    at: number,
    readonly tick: number,
    readonly outer: Recall | null,
  ) {
    for (const track of tracks) {
      const { layout, values } = track.entity;
      const since = Math.max(track.first, track.born, track.teleportedAt);
      if (since >= tick) continue;
      const [moment, fields] = [Math.max(at, since), layout.smooth.filter(({ predicted }) => predicted)];
      const to = Math.ceil(moment);
      const pasts = fields.map((field) => track.drawn(field, moment - to + 1, to));
      this.#moved.set(track.entity, { track, fields: fields.map((field, n) => [field, values[field.name], pasts[n]]) });
      for (const [n, { name, kind }] of fields.entries()) values[name] = (kind as RealKind).join([...pasts[n]]);
    }
  }

  /** It is about to despawn, which it does where it is now. */
  release(entity: Entity): void {
    this.#undo(entity);
    this.outer?.release(entity);
  }

  end(): void {
    for (const entity of this.#moved.keys()) this.#undo(entity);
  }

  /** A write counts as a push, and is applied to the present, unless it goes with a teleport. */
  #undo(entity: Entity): void {
    const { track, fields = [] } = this.#moved.get(entity) ?? {};
    this.#moved.delete(entity);
    for (const [field, present, past] of fields) {
      const kind = field.kind as RealKind;
      const now = kind.split(entity.values[field.name]);
      if (same(now, past)) entity.values[field.name] = present;
      else if (track?.teleportedAt !== this.tick)
        entity.values[field.name] = kind.join(moved(kind, kind.split(present), difference(kind, past, now), 1));
    }
  }
}
