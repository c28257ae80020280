/** The field types for text, bytes and references. */

import type { Type } from "./description";
import { type Directory, Kind } from "./kind";

export class BytesKind extends Kind {
  constructor(
    label: string,
    readonly type: Type,
  ) {
    super(label);
  }

  zero(): unknown {
    return new Uint8Array();
  }

  check(value: unknown): unknown {
    if (!(value instanceof Uint8Array)) this.wrong("a Uint8Array", value);
    this.checkLength(value.length, this.type.max_length);
    return new Uint8Array(value);
  }
}

export class StrKind extends BytesKind {
  override zero(): string {
    return "";
  }

  override check(value: unknown): string {
    if (typeof value !== "string") this.wrong("a string", value);
    // Python counts code points.
    if (value.length > (this.type.max_length ?? Infinity)) this.checkLength([...value].length, this.type.max_length);
    return value;
  }
}

/** The base of what travels as an id: actors and players. */
export abstract class Referable {
  abstract readonly id: number;
  abstract readonly alive: boolean;

  /** Whether it is of the class with that name. */
  abstract $is(name: string): boolean;
}

/** Null wherever this client does not have the target. */
export class ReferenceKind extends Kind {
  constructor(
    label: string,
    readonly target: string,
  ) {
    super(label);
  }

  zero(): null {
    return null;
  }

  check(value: unknown): unknown {
    const fits = value === null || (value instanceof Referable && value.$is(this.target));
    return fits ? value : this.wrong(`a ${this.target} or null`, value);
  }

  override toWire(value: unknown): number {
    return value instanceof Referable && value.alive ? Math.max(value.id, 0) : 0;
  }

  override fromWire(wire: unknown, directory: Directory): unknown {
    return wire ? directory(wire as number, this.target === "Player") : null;
  }
}

/** One of a few values. It travels as its position. */
export class LiteralKind extends Kind {
  constructor(
    label: string,
    readonly values: readonly unknown[],
  ) {
    super(label);
  }

  zero(): unknown {
    return this.values[0];
  }

  check(value: unknown): unknown {
    return this.values.includes(value) ? value : this.wrong(`one of ${this.values.join(", ")}`, value);
  }

  override toWire(value: unknown): number {
    return this.values.indexOf(value);
  }

  override fromWire(wire: unknown): unknown {
    return this.check(this.values[wire as number]);
  }
}
