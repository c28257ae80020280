import type { Entity } from "../replication/entity";
import { Exact, type Layout } from "../replication/layout";
import type { Choices } from "./choices";
import type { Code } from "./code";
import type { Picture } from "./picture";
import { Track } from "./track";

/** Predicted spawns have ids from -1 down, and are younger than all that the server has sent. */
export const byAge = (a: Entity, b: Entity): number => (a.id > 0 && b.id > 0 ? a.id - b.id : b.id - a.id);

/** Which actors the client predicts: those that the server says it does, if the page has given their code. */
export class Tracks {
  readonly all: Map<Entity, Track>;
  /** Those with a version from the server that has not been compared yet. */
  readonly news = new Set<Track>();
  /** Those that lack their code, and since which tick. */
  readonly missing = new Map<Entity, number>();
  /** Those that have stopped being predicted since the last frame. */
  readonly stopped = new Map<Entity, Track>();
  /** Runs before one of the server's actors becomes predicted. */
  onStart?: (entity: Entity) => void;
  /** Runs before one that is still there stops being predicted. */
  onStop?: (track: Track) => void;
  /** For a predicted spawn that has been despawned again, and stops being predicted. */
  onEndedEarly?: (track: Track) => void;
  #order: { pawns: Track[]; stepping: Map<Layout, Track[]> } | null = null;

  constructor(
    readonly choices: Choices,
    readonly picture: Picture,
    readonly depth: number,
  ) {
    this.all = picture.smoothing.tracks;
  }

  /** The server's: pawns by player, and those with a `step` by age. Its lists are replaced, never edited. */
  get order(): { pawns: Track[]; stepping: Map<Layout, Track[]> } {
    if (this.#order) return this.#order;
    const tracks = [...this.all.values()].sort((a, b) => byAge(a.entity, b.entity));
    const stepping = new Map<Layout, Track[]>();
    for (const track of tracks.filter(({ code }) => code.step)) {
      if (!stepping.get(track.entity.layout)?.push(track)) stepping.set(track.entity.layout, [track]);
    }
    const pawns = tracks.filter(({ entity }) => entity.isPawn);
    this.#order = { pawns: pawns.sort((a, b) => a.entity.link.ownerId - b.entity.link.ownerId), stepping };
    return this.#order;
  }

  rearrange(): void {
    this.#order = null;
  }

  has(track: Track): boolean {
    return this.all.get(track.entity) === track;
  }

  add(entity: Entity, code: Code): Track {
    const track = new Track(entity, code, this.depth);
    this.all.set(entity, track);
    this.picture.follow(track);
    this.rearrange();
    return track;
  }

  /** Start, keep or stop predicting an actor, as the server's newest version says. */
  consider(entity: Entity, tick: number): void {
    const code = this.choices.codebook.of(entity.layout);
    const isWanted = this.choices.predicting && entity.isMeantToBePredicted;
    const isAble = code !== null && (!entity.isPawn || code.simulate !== undefined);
    let track = this.all.get(entity);
    if (entity.isConcluded) {
      if (track) this.news.delete(track);
      return;
    }
    if (!isWanted || isAble) this.missing.delete(entity);
    else if (!this.missing.has(entity)) this.missing.set(entity, tick);
    if (!isWanted || !isAble) {
      if (track) this.#release(track);
      return;
    }
    if (!track) {
      this.onStart?.(entity);
      this.picture.leaveTimeline(entity);
      track = this.add(entity, code);
      track.begin(tick);
    }
    track.code = code;
    entity.seed = entity.exact(Exact.SEED);
    this.news.add(track);
  }

  /** Show the server's state again. */
  #release(track: Track): void {
    const { entity } = track;
    this.picture.leaveTimeline(entity);
    this.onStop?.(track);
    this.stopped.set(entity, track);
    this.picture.shownAhead.set(entity, track.last);
    this.forget(entity);
    const hasEndedEarly = !entity.alive && track.born > 0;
    if (hasEndedEarly) this.announce(track);
    Object.assign(entity, { held: false, seed: 0, alive: true });
    Object.assign(entity.values, entity.confirmed);
    if (hasEndedEarly) this.onEndedEarly?.(track);
    else this.announce(track);
  }

  /** If it has ended, it is left as the server left it. If it only goes away, it does so where it was drawn. */
  conclude(entity: Entity): void {
    if (!this.all.has(entity) || !entity.isConcluded) return;
    Object.assign(entity.values, entity.confirmed);
    this.picture.tellChanges(entity, entity.confirmed);
  }

  forget(entity: Entity): void {
    this.missing.delete(entity);
    this.news.delete(this.all.get(entity) as Track);
    if (this.all.delete(entity)) this.rearrange();
  }

  /** Let the page know if an actor has come or gone, which a replay may have undone and done again. */
  announce(track: Track): void {
    const { entity } = track;
    // One that lived for less than a tick still comes and goes.
    if (track.announced === null || (entity.alive && !track.announced)) {
      track.announced = true;
      this.picture.arrive(entity);
    }
    if (track.announced && !entity.alive) {
      track.announced = false;
      this.picture.tellChanges(entity, track.fields);
      this.picture.finish(track);
    }
  }
}
