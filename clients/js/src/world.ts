import type { AnyGame, Player, World } from "./api";
import { UsageError } from "./errors";
import type { Entity } from "./replication/entity";
import type { Services } from "./services";
import type { Session } from "./session/session";

type AnyActor = AnyGame["actors"][string];

/** The page's view of the replica. It is empty until the server has answered. */
export class ClientWorld implements World {
  readonly #session: Session;
  readonly #services: () => Services | null;

  constructor(session: Session, services: () => Services | null) {
    this.#session = session;
    this.#services = services;
  }

  get tick(): number {
    const services = this.#services();
    if (!services) return 0;
    const { paused, worldTick, networkTick } = services.replica.beat;
    return paused ? worldTick : worldTick + services.prediction.tick - networkTick;
  }

  get paused(): boolean {
    return this.#services()?.replica.beat.paused ?? false;
  }

  get players(): Player[] {
    return [...(this.#services()?.population.players.values() ?? [])];
  }

  get map(): unknown {
    return this.#session.map.value;
  }

  get mapName(): string {
    return this.#session.map.name;
  }

  get settings(): Record<string, unknown> {
    return this.#session.map.settings;
  }

  #among(entities: Iterable<Entity> = [], name?: string): Entity[] {
    const layouts = name === undefined ? undefined : this.#services()?.catalog.under(name);
    return [...entities].filter(({ layout }) => layouts?.includes(layout) ?? true);
  }

  all(name?: string): AnyActor[] {
    return this.#among(this.#services()?.population.entities.values(), name).map(({ actor }) => actor);
  }

  get(id: number): AnyActor | null {
    return this.#services()?.population.entities.get(id)?.actor ?? null;
  }

  one(name: string): AnyActor {
    const found = this.all(name);
    if (found.length !== 1) throw new UsageError(`expected one ${name}, but ${found.length} are in view`);
    return found[0];
  }

  mine(name: string): AnyActor | null {
    const owned = this.#among(this.#services()?.replica.publisher.mine, name);
    return owned.sort((a, b) => Number(b.isPawn) - Number(a.isPawn) || a.id - b.id)[0]?.actor ?? null;
  }

  player(id: number): Player | null {
    return this.#services()?.population.players.get(id) ?? null;
  }
}
