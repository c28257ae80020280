/** An actor has two faces: the `Handle` that the page holds, and the `Entity` behind it. */

import type { Actor, Net, Player } from "../api";
import { UsageError } from "../errors";
import { Referable } from "../schema/atoms";
import type { Fields } from "../schema/containers";
import { History, type Link, linkOf, type Version } from "./history";
import { By, type Call, Exact, type FieldPart, LAST_VERSION, type Layout } from "./layout";

/** What an actor needs of the rest of the client. */
export interface Surroundings {
  playerId(): number;
  find(id: number, isPlayer: boolean): unknown;
  call(entity: Entity, call: Call, values: unknown[]): unknown;
  /** Undefined if the live value is all there is. */
  smoothed(entity: Entity, field: FieldPart): unknown;
  read(entity: Entity, field: FieldPart): unknown;
  write(entity: Entity, field: FieldPart, value: unknown): void;
  teleport(entity: Entity): void;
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

export class Entity {
  readonly actor: Handle & Fields;
  /** Empty while it is a predicted spawn. */
  history = new History(0);
  /** What the page reads. */
  readonly values: Fields = {};
  /** The server's newest values. */
  readonly confirmed: Fields = {};
  /** The version that `confirmed`, `link` and `parentId` were made from. */
  shown: Version | null = null;
  link: Link = linkOf({ words: [0] });
  parentId = 0;
  /** The ids that its fields refer to; players' are negative. */
  targets = new Set<number>();
  /** Whether prediction, and not the server, writes its predicted fields. */
  held = false;
  /** Of its rolls, while this client predicts it. */
  seed = 0;
  /** Whether something that it refers to has come or gone since prediction last looked. */
  relinked = false;
  /** Predicted code can end an actor that the server still has, and a replay can bring it back. */
  alive = true;
  smoothed: Actor | null = null;

  /** A predicted spawn has an id below 0 until the server's arrives. */
  constructor(
    public id: number,
    readonly layout: Layout,
    public spawnedAt: number,
    readonly around: Surroundings,
  ) {
    this.actor = new Handle(this) as Handle & Fields;
  }

  get isMine(): boolean {
    return this.link.ownerId === this.around.playerId();
  }

  /** Whether any player's controls drive it. */
  get isPawn(): boolean {
    return this.link.possessed && this.layout.controls !== null;
  }

  /** Whether this client's do. */
  get isDriven(): boolean {
    return this.isPawn && this.isMine;
  }

  /** One of the words that begin the exact part; 0 if that is not sent. */
  exact(word: number): number {
    return this.layout.exact < 0 ? 0 : Number(this.shown?.words[this.layout.exact + word] ?? 0);
  }

  /** Whether its newest version is the one that it was despawned in, which is no tick's state. */
  get isConcluded(): boolean {
    return this.exact(Exact.INPUT) === LAST_VERSION;
  }

  /** Whether the server takes this client to predict it. */
  get isMeantToBePredicted(): boolean {
    const by = this.exact(Exact.PREDICTORS);
    return by === By.EVERYONE || (by === By.OWNER && this.isMine);
  }
}

const ENTITY = Symbol("entity");
const PREDICTORS = [null, "owner", "everyone", "nobody"];
const properties = new WeakMap<Layout, PropertyDescriptorMap>();

export function entityOf(actor: unknown): Entity {
  if (!(actor instanceof Handle)) throw new UsageError(`expected an actor, not ${actor}`);
  return actor[ENTITY];
}

/** An actor's own, so that it can be spread like a plain object. Accessors let predicted code see another world. */
function propertiesOf(layout: Layout): PropertyDescriptorMap {
  const property = (field: FieldPart): PropertyDescriptor => ({
    enumerable: true,
    get(this: Handle) {
      return this[ENTITY].around.read(this[ENTITY], field);
    },
    set(this: Handle, value: unknown) {
      this[ENTITY].around.write(this[ENTITY], field, value);
    },
  });
  const made = properties.get(layout) ?? {
    id: {
      enumerable: true,
      get(this: Handle) {
        return this[ENTITY].id;
      },
    },
    ...Object.fromEntries(layout.fields.map((field) => [field.name, property(field)])),
  };
  properties.set(layout, made);
  return made;
}

/** Its members have names that Python's `Actor` reserves too, or that start with `$`, so no field can clash. */
class Handle extends Referable implements Actor {
  declare readonly [ENTITY]: Entity;
  readonly $type: string;
  declare readonly id: number;

  constructor(entity: Entity) {
    super();
    this.$type = entity.layout.name;
    Object.defineProperty(this, ENTITY, { value: entity });
    Object.defineProperties(this, propertiesOf(entity.layout));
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
    const { alive, id, isDriven, isMine, held } = this[ENTITY];
    return alive && (id < 0 || isDriven || (isMine && held)) ? "autonomous" : "simulated";
  }

  get net(): Net<this> {
    const entity = this[ENTITY];
    const { around, confirmed, parentId } = entity;
    const predictedBy = PREDICTORS[entity.exact(Exact.PREDICTORS)];
    const teleport = () => around.teleport(entity);
    return { parent: around.find(parentId, false), confirmed, predictedBy, teleport } as Net<this>;
  }

  get smoothed(): this {
    const entity = this[ENTITY];
    const { smooth } = entity.layout;
    const reading = (field: FieldPart) => ({
      enumerable: true,
      get: () => entity.around.smoothed(entity, field) ?? entity.actor[field.name],
    });
    entity.smoothed ??= Object.create(entity.actor, Object.fromEntries(smooth.map((one) => [one.name, reading(one)])));
    return entity.smoothed as this;
  }
}
