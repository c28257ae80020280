/** How an actor class is laid out in words and objects, and what else it declares. */

import { UsageError } from "../errors";
import { fieldOf, holdsReference, kindOf, structOf } from "../schema/build";
import type { Field, StructKind } from "../schema/containers";
import type { ActorType, CallType, Schema } from "../schema/description";
import type { Kind } from "../schema/kind";
import { RealKind, WordKind } from "../schema/numbers";
import type { Word } from "../wire/words";

/** The words that begin the exact part. */
export const Exact = { PREDICTORS: 0, INPUT: 1, SEED: 2, SIZE: 3 } as const;
/** As the second of those words: the actor was despawned in this state, perhaps in the middle of a tick. */
export const LAST_VERSION = -1;
/** The first of those words. It reads as 0 on a client that is not sent the part. */
export const By = { OWNER: 1, EVERYONE: 2, NOBODY: 3 } as const;

/** What a record's mask has a bit for. With a size of 0 it is an object, and `first` is its place among those. */
export interface Part {
  readonly number: number;
  readonly first: number;
  readonly size: number;
}

export interface FieldPart extends Part, Field {
  readonly smooth: boolean;
  readonly predicted: boolean;
  /** Whether it can hold a reference. */
  readonly refers: boolean;
  /** Where the exact part repeats it without quantisation, or -1. */
  shadow: number;
}

export interface Call extends Pick<CallType, "route" | "reliable"> {
  readonly name: string;
  readonly number: number;
  readonly toServer: boolean;
  readonly parameters: StructKind;
  /** How many come before the first with a default. */
  readonly required: number;
  readonly result: Kind | null;
}

export class Layout {
  /** Its own name, then its bases'. */
  readonly lineage: string[];
  readonly parts: Part[] = [];
  readonly fields: FieldPart[] = [];
  readonly smooth: FieldPart[];
  readonly predicted: FieldPart[];
  /** The place among the objects of its owner's controls, or -1 if they are not forwarded. */
  readonly forwarded: number = -1;
  /** The words of an actor whose every field is hidden. */
  readonly defaults: Word[] = [];
  /** The first word of the exact part, or -1. */
  readonly exact: number = -1;
  readonly controls: StructKind | null;
  readonly calls: Call[];

  constructor(
    readonly name: string,
    type: ActorType,
    readonly number: number,
  ) {
    this.lineage = [name, ...type.bases];
    this.controls = type.controls && structOf(type.controls.name, type.controls.fields, type.controls.linked);
    this.#addWords([0, 0]);
    let objects = 0;
    for (const [fieldName, fieldType] of Object.entries(type.fields)) {
      const field = fieldOf(name, fieldName, fieldType);
      const { kind } = field;
      const part = kind instanceof WordKind ? this.#addWords(kind.toWords(field.default())) : this.#add(objects++, 0);
      const { smooth = false, predicted = false } = fieldType;
      const refers = holdsReference(fieldType);
      if (!fieldName.startsWith("_")) this.fields.push({ ...field, ...part, smooth, predicted, refers, shadow: -1 });
      if (fieldName === "_controls") this.forwarded = part.first;
    }
    this.smooth = this.fields.filter((field) => field.smooth);
    this.predicted = this.fields.filter((field) => field.predicted);
    if (this.controls || this.predicted.length) {
      this.exact = this.defaults.length;
      let size: number = Exact.SIZE;
      for (const field of this.predicted) {
        if (!(field.kind instanceof RealKind && field.kind.scale)) continue;
        field.shadow = this.exact + size;
        size += field.size;
      }
      this.#addWords(Array(size).fill(0));
    }
    this.calls = Object.entries(type.calls).map(([method, call], number) => ({
      name: method,
      number,
      route: call.route,
      reliable: call.reliable,
      toServer: call.route === "server" || call.route === "request",
      parameters: structOf(`${name}.${method}`, call.arguments),
      required: [...Object.values(call.arguments), { default: "" }].findIndex((type) => "default" in type),
      result: call.result ? kindOf(`the result of ${name}.${method}`, call.result) : null,
    }));
  }

  #add(first: number, size: number): Part {
    const part = { number: this.parts.length, first, size };
    this.parts.push(part);
    return part;
  }

  #addWords(defaults: Word[]): Part {
    return this.#add(this.defaults.push(...defaults) - defaults.length, defaults.length);
  }
}

/** The classes of one game, numbered. */
export class Catalog {
  readonly layouts: Layout[];
  readonly messages: StructKind[];
  /** The classes of controls, in the order of their first use. */
  readonly inputs: StructKind[] = [];
  /** Versions kept of each actor. */
  readonly depth: number;
  readonly classBits: number;

  constructor(
    readonly game: string,
    schema: Schema,
  ) {
    const { actors, messages, history } = schema.services.replication;
    this.layouts = Object.entries(actors).map((entry, number) => new Layout(...entry, number));
    this.messages = Object.entries(messages).map(([name, type]) => structOf(name, type.fields, type.linked));
    this.depth = history;
    this.classBits = 32 - Math.clz32(Math.max(this.layouts.length - 1, 0));
    for (const { controls } of this.layouts) {
      if (controls && !this.inputs.some(({ name }) => name === controls.name)) this.inputs.push(controls);
    }
  }

  /** A class and its subclasses. */
  under(name: string): Layout[] {
    const found = this.layouts.filter(({ lineage }) => lineage.includes(name));
    return found.length ? found : unknown(this.game, "actor class", name, this.layouts);
  }

  message(name: string): StructKind {
    return this.messages.find((kind) => kind.name === name) ?? unknown(this.game, "message", name, this.messages);
  }
}

export function unknown(owner: string, what: string, name: string, known: readonly { name: string }[]): never {
  const names = known.map((entry) => entry.name).join(", ") || "none";
  throw new UsageError(`${owner} has no ${what} ${name}; it has ${names}`);
}
