/** An actor has two faces: the `Handle` that the page holds, and the `Entity` behind it. */

import type { Actor, Net, Player } from "../api";
import { Referable } from "../schema/atoms";
import type { Fields } from "../schema/containers";
import { History, linkOf, type Version } from "./history";
import type { Call, FieldPart, Layout } from "./layout";

/** What an actor needs of the rest of the client. */
export interface Surroundings {
  playerId(): number;
  find(id: number, isPlayer: boolean): unknown;
  call(entity: Entity, call: Call, values: unknown[]): unknown;
  /** Undefined if the live value is all there is. */
  smoothed(entity: Entity, field: FieldPart): unknown;
}

export class Member extends Referable implements Player {
  alive = true;
  connected = true;

  constructor(
    readonly id: number,
    public name: string,
  ) {
    super();
  }

  $is(name: string): boolean {
    return name === "Player";
  }
}

/** Which predicted code spawned an actor. The site is 0 unless that code spawned its class from several lines. */
export interface Origin {
  readonly spawnerId: number;
  readonly tick: number;
  readonly site: number;
}

export class Entity {
  origin: Origin | null = null;
  readonly actor: Handle & Fields;
  readonly history: History;
  /** The server's newest values. */
  readonly confirmed: Fields = {};
  /** The version that `confirmed` was made from. */
  shown: Version | null = null;
  /** The ids that its fields refer to; players' are negative. */
  targets = new Set<number>();
  /** Whether prediction, and not the server, writes its predicted fields. */
  held = false;
  /** Whether something that it refers to has come or gone since prediction last looked. */
  relinked = false;
  alive = true;
  smoothed: Actor | null = null;

  constructor(
    readonly id: number,
    readonly layout: Layout,
    readonly spawnedAt: number,
    depth: number,
    readonly around: Surroundings,
  ) {
    this.history = new History(depth);
    this.actor = new Handle(this) as Handle & Fields;
  }

  get link(): ReturnType<typeof linkOf> {
    return linkOf(this.shown ?? this.history.newest);
  }

  get isMine(): boolean {
    return this.link.ownerId === this.around.playerId();
  }

  /** Whether this client's controls drive it. */
  get isPawn(): boolean {
    return this.alive && this.isMine && this.link.possessed;
  }
}

const ENTITY = Symbol("entity");

/** Its members have names that Python's `Actor` reserves too, or that start with `$`, so no field can clash. */
class Handle extends Referable implements Actor {
  declare readonly [ENTITY]: Entity;
  readonly $type: string;
  readonly id: number;

  constructor(entity: Entity) {
    super();
    this.$type = entity.layout.name;
    this.id = entity.id;
    Object.defineProperty(this, ENTITY, { value: entity });
    for (const call of entity.layout.calls.filter(({ toServer }) => toServer)) {
      Object.defineProperty(this, call.name, {
        value: (...values: unknown[]) => entity.around.call(entity, call, values),
      });
    }
  }

  $is(name: string): boolean {
    return name === "Actor" || this[ENTITY].layout.lineage.includes(name);
  }

  get alive(): boolean {
    return this[ENTITY].alive;
  }

  get owner(): Player | null {
    return this[ENTITY].around.find(this[ENTITY].link.ownerId, true) as Player | null;
  }

  get role(): Actor["role"] {
    return this[ENTITY].isPawn ? "autonomous" : "simulated";
  }

  get net(): Net<this> {
    const { around, history, confirmed } = this[ENTITY];
    return { parent: around.find(Number(history.newest.words[1]), false), confirmed } as Net<this>;
  }

  get smoothed(): this {
    const entity = this[ENTITY];
    const smooth = entity.layout.fields.filter((field) => field.smooth);
    const reading = (field: FieldPart) => ({
      enumerable: true,
      get: () => entity.around.smoothed(entity, field) ?? entity.actor[field.name],
    });
    entity.smoothed ??= Object.create(entity.actor, Object.fromEntries(smooth.map((one) => [one.name, reading(one)])));
    return entity.smoothed as this;
  }
}
