import type { Actor, AnyGame, Placement, Player, World } from "./api";
import { UsageError } from "./errors";
import { byAge } from "./prediction/tracks";
import { type Entity, entityOf } from "./replication/entity";
import { unknown } from "./replication/layout";
import type { Services } from "./services";
import type { Session } from "./session/session";

type AnyActor = AnyGame["actors"][string];

/** The page's view of the replica. It is empty until the server has answered. */
export class ClientWorld implements World {
  readonly #session: () => Session;
  readonly #services: () => Services | null;

  constructor(session: () => Session, services: () => Services | null) {
    this.#session = session;
    this.#services = services;
  }

  get tick(): number {
    const services = this.#services();
    if (!services) return 0;
    const { stepper, tick } = services.prediction.predictor;
    return stepper.call?.worldTick ?? services.replica.worldTickAt(tick);
  }

  get replaying(): boolean {
    return this.#services()?.prediction.predictor.stepper.replaying ?? false;
  }

  get paused(): boolean {
    return this.#services()?.replica.beat.paused ?? false;
  }

  get players(): Player[] {
    return [...(this.#services()?.population.players.values() ?? [])];
  }

  get map(): unknown {
    return this.#session().map.value;
  }

  get mapName(): string {
    return this.#session().map.name;
  }

  get settings(): Record<string, unknown> {
    return this.#session().map.settings;
  }

  #among(entities: Iterable<Entity> = [], name?: string): Entity[] {
    const layouts = name === undefined ? undefined : this.#services()?.catalog.under(name);
    return [...entities].filter(({ layout }) => layouts?.includes(layout) ?? true);
  }

  /** Some of the server's, and the predicted spawns. */
  #living(known: Iterable<Entity> = []): Entity[] {
    const spawns = [...(this.#services()?.prediction.predictor.spawns.waiting ?? [])].map(({ entity }) => entity);
    return [...known, ...spawns].filter(({ alive }) => alive);
  }

  all(name?: string): AnyActor[] {
    const found = this.#among(this.#living(this.#services()?.population.entities.values()), name);
    return found.map(({ actor }) => actor);
  }

  drawn(name?: string): AnyActor[] {
    const found = this.#among(this.#services()?.prediction.drawn, name);
    return found.map(({ actor }) => actor.smoothed);
  }

  get(id: number): AnyActor | null {
    const entity = this.#services()?.population.entities.get(id) ?? this.#living().find((other) => other.id === id);
    return entity?.alive ? entity.actor : null;
  }

  one(name: string): AnyActor {
    const found = this.all(name);
    if (found.length !== 1) throw new UsageError(`expected one ${name}, but ${found.length} are in view`);
    return found[0];
  }

  mine(name: string): AnyActor | null {
    const owned = this.#among(this.#living(this.#services()?.replica.publisher.mine), name).filter((e) => e.isMine);
    return owned.sort((a, b) => Number(b.isPawn) - Number(a.isPawn) || byAge(a, b))[0]?.actor ?? null;
  }

  player(id: number): Player | null {
    return this.#services()?.population.players.get(id) ?? null;
  }

  random(): number {
    return this.#services()?.prediction.predictor.stepper.call?.random() ?? Math.random();
  }

  uniform(low: number, high: number): number {
    return low + (high - low) * this.random();
  }

  /** As Python does it: take just enough bits, until they are in range. */
  randint(low: number, high: number): number {
    const count = high - low + 1;
    if (![low, count].every(Number.isSafeInteger) || count < 1) {
      throw new UsageError(`randint takes two whole numbers, the lower first; not ${low} and ${high}`);
    }
    for (const span = 2 ** count.toString(2).length; ; ) {
      const roll = Math.floor(this.random() * span);
      if (roll < count) return low + roll;
    }
  }

  choice<T>(items: readonly T[]): T {
    if (!items.length) throw new UsageError("choice needs something to choose from");
    return items[this.randint(0, items.length - 1)];
  }

  rewind<T>(player: Player | null, look: () => T): T {
    const prediction = this.#services()?.prediction;
    return prediction
      ? prediction.stage.rewind(player?.id, player?.id === this.#session().playerId, prediction.viewTick, look)
      : look();
  }

  spawn(name: string, fields: unknown = {}, { owner, parent }: Placement = {}): AnyActor {
    const services = this.#services();
    if (!services) throw new UsageError("world.spawn is for a simulate or step function");
    const { game, layouts } = services.catalog;
    const layout = layouts.find((known) => known.name === name) ?? unknown(game, "actor class", name, layouts);
    const ownerId = (parent ? parent.owner : owner)?.id ?? 0;
    return services.prediction.stage.spawn(layout, fields, ownerId, Math.max(parent?.id ?? 0, 0)).actor;
  }

  despawn(actor: Actor): void {
    this.#services()?.prediction.stage.despawn(entityOf(actor));
  }
}
