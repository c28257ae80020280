import { ProtocolError } from "../errors";
import { BitReader } from "../wire/bits";
import { Entity, type Member, type Surroundings } from "./entity";
import { History, readRecord } from "./history";
import type { Arrival, Hooks } from "./hooks";
import type { Catalog, Layout } from "./layout";
import { Losses } from "./losses";

const TICK_BITS = 40;
const WAITING_BYTES = 3;

/** Who is there, and the bit-packed messages that change it. It runs none of the page's code. */
export class Population {
  readonly losses = new Losses();
  readonly entities = new Map<number, Entity>();
  readonly players = new Map<number, Member>();
  /** Those that a record has been read for. */
  readonly touched = new Set<Entity>();
  /** Of the update read last. */
  tick = -1;
  /** How many relevant actors the server has yet to send. */
  waiting = 0;
  hooks?: Hooks;
  readonly #slots: (Entity | undefined)[] = [];

  constructor(
    readonly catalog: Catalog,
    readonly around: Surroundings,
  ) {}

  find(id: number, isPlayer: boolean): unknown {
    return (isPlayer ? this.players.get(id) : this.entities.get(id)?.actor) ?? null;
  }

  #readClass(reader: BitReader): Layout {
    const layout = this.catalog.layouts[reader.bits(this.catalog.classBits)];
    if (!layout) throw new ProtocolError("sent an actor of a class that does not exist");
    return layout;
  }

  /** Store every record of an update. False if any could not be, so that the update must not be acknowledged. */
  readUpdate(data: Uint8Array): boolean {
    const reader = new BitReader(data);
    this.tick = reader.bits(TICK_BITS - 1);
    const isById = reader.flag();
    let layout = this.catalog.layouts[0];
    let stored = true;
    for (let number = -1; !reader.atEnd; ) {
      number += reader.count();
      if (this.catalog.classBits && reader.flag()) layout = this.#readClass(reader);
      // The record may have overtaken its actor's spawn, or be left from the slot's last holder.
      const holder = isById ? this.entities.get(number) : this.#slots[number];
      const entity = holder?.layout === layout && holder.spawnedAt <= this.tick ? holder : undefined;
      if (!readRecord(reader, this.tick, layout, entity?.history)) stored = false;
      if (entity) this.touched.add(entity);
    }
    return stored;
  }

  readSpawns(data: Uint8Array): Entity[] {
    const reader = new BitReader(data.subarray(0, -WAITING_BYTES));
    const tick = reader.bits(TICK_BITS);
    const arrivals: Arrival[] = [];
    this.waiting = new BitReader(data.subarray(-WAITING_BYTES)).bits(8 * WAITING_BYTES);
    for (let id = 0; !reader.atEnd; ) {
      const slot = reader.count() - 1;
      id = Number(reader.word(id));
      const layout = this.#readClass(reader);
      const origin = reader.flag()
        ? { spawnerId: reader.count(), tick: tick + 1 - reader.count(), site: reader.count() - 1 }
        : null;
      const history = new History(this.catalog.depth, this.losses);
      readRecord(reader, tick, layout, history);
      if (!history.newest) throw new ProtocolError("spawned an actor without its whole state");
      arrivals.push({ slot, id, layout, origin, history });
    }
    this.hooks?.claim(arrivals);
    return arrivals.map(({ slot, id, layout, history, predicted }) => {
      if (id <= 0 || slot > this.#slots.length || this.#slots[slot] || this.entities.has(id)) {
        throw new ProtocolError(`spawned the actor ${id}, whose id or slot is not free`);
      }
      const entity = predicted ?? new Entity(id, layout, tick, this.around);
      this.#slots[slot] = Object.assign(entity, { history, spawnedAt: tick });
      this.entities.set(id, entity);
      return entity;
    });
  }

  /** The slots that a DESPAWN names, and who holds each. */
  readDespawns(data: Uint8Array): Map<number, Entity | undefined> {
    const reader = new BitReader(data);
    const named = new Map<number, Entity | undefined>();
    for (let slot = -1; !reader.atEnd; ) {
      slot += reader.count();
      named.set(slot, this.#slots[slot]);
    }
    return named;
  }

  /** Empty some slots, or all that are held. */
  remove(slots: Iterable<number> = this.#slots.flatMap((entity, slot) => (entity ? [slot] : []))): Entity[] {
    return [...slots].map((slot) => {
      const entity = this.#slots[slot];
      if (!entity) throw new ProtocolError(`despawned slot ${slot}, which is empty`);
      this.#slots[slot] = undefined;
      this.entities.delete(entity.id);
      this.touched.delete(entity);
      return entity;
    });
  }
}
