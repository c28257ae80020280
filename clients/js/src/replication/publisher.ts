import type { Handlers } from "../handlers";
import { type Directory, same } from "../schema/kind";
import type { RealKind, WordKind } from "../schema/numbers";
import { floatOfBits } from "../wire/words";
import type { Entity } from "./entity";
import { type Link, linkOf, type Version } from "./history";
import { Exact, type FieldPart } from "./layout";
import type { Population } from "./population";

export const changeTopic = (name: string, field: string) => `change ${name}.${field}`;

type Change = [Entity, FieldPart, old: unknown];

/** Makes what has arrived visible to the page: fields, references, and the calls that tell of changes. */
export class Publisher {
  /** Those of this client's player. */
  readonly mine = new Set<Entity>();
  /** By id; players' are negative. */
  readonly #referrers = new Map<number, Set<Entity>>();
  /** Those with a reference to something that has come or gone. */
  readonly #stale = new Set<Entity>();
  readonly #changes: Change[] = [];
  /** Of predicted fields, which do not show the server's word until they have been corrected. */
  readonly #heldChanges: Change[] = [];

  constructor(
    readonly population: Population,
    readonly handlers: Handlers,
  ) {}

  /** Publish everything that is waiting; only then tell prediction, and run the page's handlers. */
  flush(): void {
    const { touched } = this.population;
    const waiting = new Set([...this.#stale, ...touched]);
    touched.clear();
    this.publish([...waiting]);
    this.#tell(this.#changes, true);
  }

  flushHeld(): void {
    // Their picture changes when prediction says.
    this.#tell(this.#heldChanges, false);
  }

  #tell(changes: Change[], alsoDrawn: boolean): void {
    for (const [entity, field, old] of changes.splice(0)) {
      if (!entity.alive) continue; // The page has been told that it is gone.
      const left = { [field.name]: entity.confirmed[field.name] };
      const isDrawn = alsoDrawn && !(field.predicted && this.population.hooks?.isShownAhead(entity));
      for (const name of entity.layout.lineage) {
        const [topic, values] = [changeTopic(name, field.name), [entity.actor, old]];
        if (isDrawn) this.population.hooks?.whenDrawn(entity, entity.history.newest.tick, topic, values, left);
        this.handlers.emit(topic, ...values);
      }
    }
  }

  publish(entities: Entity[]): void {
    const formers: Link[] = entities.map(({ link }) => link);
    for (const entity of entities) this.#show(entity);
    for (const [at, entity] of entities.entries()) this.population.hooks?.updated(entity, formers[at]);
  }

  #show(entity: Entity): void {
    const { shown, confirmed, history, layout } = entity;
    const version = history.newest;
    const stale = this.#stale.delete(entity);
    if (version === shown && !stale) return;
    entity.shown = version;
    entity.link = linkOf(version);
    entity.parentId = Number(version.words[1]);
    if (entity.isMine) this.mine.add(entity);
    else this.mine.delete(entity);
    const relink = !shown || stale || version.objects.some((wire, place) => wire !== shown.objects[place]);
    if (relink) this.#unlink(entity);
    const directory = this.#directory(entity);
    for (const field of layout.fields) {
      const old = confirmed[field.name];
      const changed = !shown || differs(field, shown, version);
      // Every field that held a reference has to name it again.
      if (!(changed || field.shadow >= 0 || (relink && !field.size && field.refers))) continue;
      const value = valueIn(field, version, layout.exact, directory);
      if (shown && !field.size && same(old, value)) continue;
      confirmed[field.name] = value;
      const held = entity.held && field.predicted;
      if (held) entity.relinked ||= field.refers;
      else entity.values[field.name] = value;
      if (shown && (changed || !field.size)) (held ? this.#heldChanges : this.#changes).push([entity, field, old]);
    }
  }

  #directory(entity: Entity): Directory {
    return (id, isPlayer) => {
      const target = isPlayer ? -id : id;
      entity.targets.add(target);
      this.#referrers.set(target, (this.#referrers.get(target) ?? new Set<Entity>()).add(entity));
      return this.population.find(id, isPlayer);
    };
  }

  #unlink(entity: Entity): void {
    for (const target of entity.targets) {
      const referrers = this.#referrers.get(target);
      if (referrers?.delete(entity) && !referrers.size) this.#referrers.delete(target);
    }
    entity.targets.clear();
  }

  cameOrWent(id: number, isPlayer: boolean): void {
    for (const entity of this.#referrers.get(isPlayer ? -id : id) ?? []) this.#stale.add(entity);
  }

  forget(entity: Entity): void {
    this.#unlink(entity);
    this.mine.delete(entity);
    this.#stale.delete(entity);
    this.cameOrWent(entity.id, false);
  }
}

function differs({ first, size }: FieldPart, old: Version, version: Version): boolean {
  if (!size) return old.objects[first] !== version.objects[first];
  for (let word = first; word < first + size; word++) if (old.words[word] !== version.words[word]) return true;
  return false;
}

function valueIn(field: FieldPart, { words, objects }: Version, exact: number, directory: Directory): unknown {
  const { kind, first, size, shadow } = field;
  if (!size) return objects[first] === undefined ? field.default() : kind.fromWire(objects[first], directory);
  if (shadow < 0 || !words[exact + Exact.PREDICTORS]) return (kind as WordKind).fromWords(words, first);
  return (kind as RealKind).join(words.slice(shadow, shadow + size).map(floatOfBits));
}
