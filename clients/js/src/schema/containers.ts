/** The field types that hold other values. */

import { FieldError, LimitError } from "../errors";
import { ReferenceKind } from "./atoms";
import { DEEPEST, type Depth, type Directory, deeper, Kind } from "./kind";

export type Fields = Record<string, unknown>;

/** An array. On the wire every collection is one, and a dict's items are pairs. */
export class ListKind extends Kind {
  constructor(
    label: string,
    readonly item: Kind,
    readonly maxLength?: number,
  ) {
    super(label);
  }

  protected itemsOf(value: unknown): unknown[] {
    return Array.isArray(value) || value instanceof Set ? [...value] : this.wrong("an array or a Set", value);
  }

  protected build(items: unknown[]): unknown {
    return items;
  }

  zero(): unknown {
    return this.build([]);
  }

  check(value: unknown, depth?: Depth): unknown {
    const items = this.itemsOf(value);
    this.checkLength(items.length, this.maxLength);
    return this.build(items.map((item) => this.item.check(item, deeper(depth))));
  }

  override toWire(value: unknown): unknown {
    return this.itemsOf(value).map((item) => this.item.toWire(item));
  }

  override fromWire(wire: unknown, directory: Directory): unknown {
    return this.build((wire as unknown[]).map((item) => this.item.fromWire(item, directory)));
  }
}

export class SetKind extends ListKind {
  protected override build(items: unknown[]): unknown {
    return new Set(this.item instanceof ReferenceKind ? items.filter(Boolean) : items);
  }
}

export class DictKind extends ListKind {
  constructor(
    label: string,
    readonly key: Kind,
    value: Kind,
    maxLength?: number,
  ) {
    super(label, new TupleKind(label, [key, value]), maxLength);
  }

  override check(value: unknown, depth?: Depth): unknown {
    return super.check(value, deeper(depth, -1)); // Its pairs are not a level of their own.
  }

  protected override itemsOf(value: unknown): unknown[] {
    return value instanceof Map ? [...value] : this.wrong("a Map", value);
  }

  protected override build(items: unknown[]): unknown {
    const pairs = items as [unknown, unknown][];
    return new Map(this.key instanceof ReferenceKind ? pairs.filter(([key]) => key) : pairs);
  }
}

export class TupleKind extends Kind {
  constructor(
    label: string,
    readonly kinds: readonly Kind[],
  ) {
    super(label);
  }

  zero(): unknown[] {
    return this.kinds.map((kind) => kind.zero());
  }

  check(value: unknown, depth?: Depth): unknown[] {
    const size = this.kinds.length;
    if (!Array.isArray(value) || value.length !== size) this.wrong(`an array of ${size} values`, value);
    return this.kinds.map((kind, at) => kind.check(value[at], deeper(depth)));
  }

  override toWire(value: unknown): unknown[] {
    return this.kinds.map((kind, at) => kind.toWire((value as unknown[])[at]));
  }

  override fromWire(wire: unknown, directory: Directory): unknown[] {
    return this.kinds.map((kind, at) => kind.fromWire((wire as unknown[])[at], directory));
  }
}

export class OptionalKind extends Kind {
  constructor(readonly kind: Kind) {
    super(kind.label);
  }

  zero(): null {
    return null;
  }

  check(value: unknown, depth?: Depth): unknown {
    return value === null ? null : this.kind.check(value, depth);
  }

  override toWire(value: unknown): unknown {
    return value === null ? null : this.kind.toWire(value);
  }

  override fromWire(wire: unknown, directory: Directory): unknown {
    return wire === null ? null : this.kind.fromWire(wire, directory);
  }
}

export interface Field {
  readonly name: string;
  readonly kind: Kind;
  readonly press: boolean;
  default(): unknown;
}

/** A plain object. Fields that are left out take their defaults. */
export class StructKind extends Kind {
  constructor(
    readonly name: string,
    readonly fields: readonly Field[],
    readonly recursive = false,
  ) {
    super(name);
  }

  #build(value: (field: Field, at: number) => unknown): Fields {
    return Object.fromEntries(this.fields.map((field, at) => [field.name, value(field, at)]));
  }

  zero(): Fields {
    return this.#build((field) => field.default());
  }

  check(value: unknown, depth?: Depth): Fields {
    if (typeof value !== "object" || !value || Symbol.iterator in value) this.wrong("an object", value);
    const [level, nesting] = deeper(depth);
    if (this.recursive && level > Math.min(nesting, DEEPEST)) {
      throw new LimitError(`${this.label} is nested too deeply, over the limit nesting=${Math.min(nesting, DEEPEST)}`);
    }
    const names = this.fields.map((field) => field.name);
    const stray = Object.keys(value).find((name) => name !== "$type" && !names.includes(name));
    if (stray) throw new FieldError(`${this.label} has no field ${stray}; it has ${names.join(", ")}`);
    return this.#build((field) => {
      const given = Object.hasOwn(value, field.name) ? (value as Fields)[field.name] : undefined;
      if (given === undefined && !this.recursive) return field.default();
      return field.kind.check(given === undefined ? field.default() : given, [level, nesting]);
    });
  }

  override toWire(value: unknown): unknown[] {
    return this.fields.map(({ name, kind }) => kind.toWire((value as Fields)[name]));
  }

  override fromWire(wire: unknown, directory: Directory): Fields {
    return this.#build(({ kind }, at) => kind.fromWire((wire as unknown[])[at], directory));
  }
}

/** One of several structs, with its class's name in `$type`. */
export class ChoiceKind extends Kind {
  constructor(
    label: string,
    readonly choices: readonly StructKind[],
    readonly zeroPosition = 0,
  ) {
    super(label);
  }

  #position(value: unknown): number {
    const names = this.choices.map(({ name }) => name);
    const position = names.indexOf((value as { $type: string } | null)?.$type ?? "");
    return position < 0 ? this.wrong(`an object whose $type is one of ${names.join(", ")}`, value) : position;
  }

  zero(): Fields {
    return this.check({ $type: this.choices[this.zeroPosition].name });
  }

  check(value: unknown, depth?: Depth): Fields {
    const choice = this.choices[this.#position(value)];
    return { $type: choice.name, ...choice.check(value, depth) };
  }

  override toWire(value: unknown): unknown {
    const position = this.#position(value);
    return [position, this.choices[position].toWire(value)];
  }

  override fromWire(wire: unknown, directory: Directory): Fields {
    const [position, fields] = wire as [number, unknown];
    return { $type: this.choices[position].name, ...this.choices[position].fromWire(fields, directory) };
  }
}
