import { Entity } from "../replication/entity";
import type { Version } from "../replication/history";
import type { Arrival } from "../replication/hooks";
import { By, Exact, type Layout } from "../replication/layout";
import type { Population } from "../replication/population";
import type { Fields } from "../schema/containers";
import { same } from "../schema/kind";
import { WordKind } from "../schema/numbers";
import { Phase, type PredictedCall, seedFrom } from "./call";
import type { Code } from "./code";
import { Lateness } from "./lateness";
import type { Stepper } from "./stepper";
import type { Track } from "./track";
import type { Tracks } from "./tracks";

const BY_NAME = { owner: By.OWNER, everyone: By.EVERYONE, nobody: By.NOBODY };

/** The table in docs/prediction.md, for an actor that predicted code has spawned. */
function predictorsOf({ layout, link }: Entity, code: Code | null): number {
  const usual = layout.controls ? By.NOBODY : code?.step && !link.ownerId ? By.EVERYONE : By.OWNER;
  const by = code?.predictedBy ? BY_NAME[code.predictedBy] : usual;
  return !layout.predicted.length || (by === By.OWNER && !link.ownerId) ? By.NOBODY : by;
}

/** The first of those that rank lowest. */
function best(tracks: Track[], rank: (track: Track) => number): Track | undefined {
  const ranks = tracks.map(rank);
  return tracks[ranks.indexOf(Math.min(...ranks))];
}

/** Actors that predicted code has spawned, until the server's arrive. Such an actor has an id below 0. */
export class Spawns {
  /** Oldest first. */
  readonly waiting = new Set<Track>();
  /** In a replay: those that exist only if it spawns them again. */
  readonly #undone = new Set<Track>();
  readonly lateness: Lateness;
  /** Those that the server has sent since the last correction, with their spawners. */
  readonly #claimed = new Map<Track, Track | null>();
  /** Those whose spawner has teleported while they waited. */
  readonly #uprooted = new Set<Track>();
  #lastId = 0;

  constructor(
    readonly population: Population,
    readonly tracks: Tracks,
    readonly stepper: Stepper,
  ) {
    this.lateness = new Lateness(tracks.picture.smoothing.tickS);
    tracks.onStop = (track) => this.#disown(track);
  }

  /** Where the spawn is left to the server, the result is not alive. */
  spawn(call: PredictedCall, layout: Layout, fields: Fields, ownerId: number, parentId: number): Entity {
    const fresh = new Entity(0, layout, call.tick, this.population.around);
    Object.assign(fresh.values, fields);
    Object.assign(fresh, { alive: false, parentId, link: { ...fresh.link, ownerId } });
    const code = this.tracks.choices.codebook.of(layout);
    const [by, legacy] = [predictorsOf(fresh, code), call.legacy(layout)];
    // What an actor spawns in the tick of its own spawn counts as its spawner's.
    const spawner = (call.track.born === call.tick && call.track.spawner) || call.track;
    const isOpen = call.track.entity.seed && call.tick > Math.max(spawner.base, spawner.claimed);
    if (!isOpen || !isWorthwhile(fresh, code, by, spawner.entity, call.phase)) return fresh;
    const track = this.#again(fresh, spawner, call.tick) ?? this.#anew(fresh, code ?? {});
    const { entity } = track;
    entity.alive = true;
    entity.seed = by === By.NOBODY ? 0 : seedFrom(legacy, by === By.OWNER ? ownerId : 0);
    track.spawner = spawner;
    this.stepper.giveBirth(track, call.tick);
    return entity;
  }

  #anew(entity: Entity, code: Code): Track {
    entity.id = --this.#lastId;
    const track = this.tracks.add(entity, code);
    track.announced = null;
    this.waiting.add(track);
    return track;
  }

  /** In a replay, the page gets the object that it got before. */
  #again({ layout, values, link, parentId }: Entity, spawner: Track, tick: number): Track | undefined {
    // A player's input goes to their new pawn, which then spawns what the old one was predicted to.
    const isHeir = (track: Track) => spawner.entity.isDriven && track.spawner?.entity.isDriven && this.#isOrphan(track);
    const alike = [...this.#undone].filter(
      (track) => (track.spawner === spawner || isHeir(track)) && track.entity.layout === layout,
    );
    const track = best(alike, ({ born }) => Math.abs(born - tick));
    if (!track) return undefined;
    this.#undone.delete(track);
    if (track.spawner !== spawner) this.#uprooted.add(track);
    Object.assign(Object.assign(track.entity, { link, parentId }).values, values);
    return track;
  }

  /** Whether the server has despawned its spawner, before getting as far as this spawn. */
  #isOrphan({ spawner, born }: Track): boolean {
    if (!spawner || this.tracks.has(spawner) || spawner.entity.id < 0) return false;
    return born > spawner.base && this.population.entities.get(spawner.entity.id) !== spawner.entity;
  }

  /** Before a replay of the ticks after `since`. */
  undo(since: number): void {
    for (const track of this.waiting) {
      const spawner = track.spawner as Track;
      const isOpen = this.tracks.has(spawner) || this.#isOrphan(track);
      if (!isOpen || track.born <= Math.max(since, spawner.base, spawner.claimed)) continue;
      this.#undone.add(track);
      track.start = Infinity;
      track.entity.alive = false;
    }
  }

  /** After that replay. */
  dropUndone(): void {
    for (const track of this.#undone) this.#withdraw(track);
  }

  /**
   * An origin's site is a line of Python, which means nothing here. So siblings are told apart by their seeds, or else
   * by their fields: those that match go first, and the rest take what is left.
   */
  claim(arrivals: Arrival[]): void {
    for (const worst of [0, Infinity]) {
      for (const arrival of arrivals) arrival.predicted ??= this.#claim(arrival, worst);
    }
  }

  #claim({ id, layout, origin, history }: Arrival, worst: number): Entity | undefined {
    if (!origin) return undefined;
    const isSpawner = (track: Track | null) => track?.entity.id === origin.spawnerId;
    const spawner = [...this.tracks.all.values()].find(isSpawner);
    const tick = origin.tick - (spawner ? this.lateness.of(spawner) : 0);
    if (spawner) spawner.claimed = Math.max(spawner.claimed, tick);
    // An input that came late makes the server's spawn late.
    const rank = ({ born, entity }: Track) => (born !== tick ? Infinity : differences(entity, history.newest));
    const fits = (track: Track) =>
      track.entity.layout === layout && track.born <= origin.tick && isSpawner(track.spawner);
    const track = best([...this.waiting].filter(fits), rank);
    if (!track || rank(track) > worst) return undefined;
    this.waiting.delete(track);
    this.tracks.rearrange();
    this.#claimed.set(track, track.spawner);
    this.lateness.add(track, origin.tick - track.born);
    track.spawner = null;
    track.entity.id = id;
    return track.entity;
  }

  /** After a correction: those that it may have moved to the other side of their spawner's teleport. */
  uprooted(teleported: Set<Entity>): Entity[] {
    for (const track of [...this.#claimed.keys(), ...this.waiting]) {
      const spawner = track.spawner ?? this.#claimed.get(track);
      if (spawner && (teleported.has(spawner.entity) || this.#uprooted.has(spawner))) this.#uprooted.add(track);
    }
    this.#claimed.clear();
    const tracks = [...this.#uprooted];
    for (const track of tracks) if (!this.waiting.has(track)) this.#uprooted.delete(track);
    return tracks.map(({ entity }) => entity);
  }

  /** It is no longer predicted here, so the server will not say which of its later spawns is which. */
  #disown(spawner: Track): void {
    const { tick } = spawner.entity.history.newest;
    for (const track of this.waiting) if (track.spawner === spawner && track.born > tick) this.#withdraw(track);
  }

  /** The server would have sent by now what it spawned up to this tick. */
  settle(tick: number): void {
    for (const track of this.waiting) if (track.born <= tick) this.#withdraw(track);
  }

  /** The map has changed. They go on waiting, or the server's, if still on its way, would begin a second life. */
  endAll(tick: number): void {
    for (const track of this.waiting) {
      track.entity.alive = false;
      track.begin(tick);
      this.tracks.announce(track);
    }
  }

  /** Withdraw those of whose spawner and tick the server has had its say. */
  heed(isAnswered: (spawner: Track | null, tick: number) => boolean): void {
    for (const track of this.waiting)
      if (this.#isOrphan(track) || isAnswered(track.spawner, track.born)) this.#withdraw(track);
  }

  #withdraw(track: Track): void {
    this.waiting.delete(track);
    this.#undone.delete(track);
    this.tracks.forget(track.entity);
    track.entity.alive = false;
    track.endedAt = -1;
    this.tracks.announce(track);
  }
}

function isWorthwhile(entity: Entity, code: Code | null, by: number, spawner: Entity, phase: number): boolean {
  if (code?.predictedBy === "nobody") return false;
  if (spawner.isDriven && phase === Phase.SIMULATE) return true;
  if (by === By.EVERYONE || (by === By.OWNER && entity.isMine)) return true;
  // Another player's controls are only a guess, and what moves would wait for its picture to catch up.
  return !(spawner.isPawn && !spawner.isMine) && !(code?.step && entity.layout.smooth.length);
}

/** How many of its fields are not as in that version; none, if it has the same seed. */
function differences({ layout, values, seed }: Entity, { words, objects }: Version): number {
  if (seed && seed === words[layout.exact + Exact.SEED]) return 0;
  return layout.fields.filter(({ name, kind, first, size }) =>
    kind instanceof WordKind
      ? !same(kind.toWords(values[name]), words.slice(first, first + size))
      : !same(kind.toWire(values[name]), objects[first]),
  ).length;
}
