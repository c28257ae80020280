import { FieldError } from "../errors";

/** Turns ids into actors and players, as this client sees them. */
export type Directory = (id: number, isPlayer: boolean) => unknown;

export const NOBODY: Directory = () => null;

/** How many structs and collections are around a value, and the server's limit on that for recursive structs. */
export type Depth = readonly [level: number, nesting: number];

/** Whatever the limit says. */
export const DEEPEST = 64;

export function deeper([level, nesting]: Depth = [0, DEEPEST], levels = 1): Depth {
  return [level + levels, nesting];
}

/** The type of one field. A value has the form that the page holds, and a quantised wire form. */
export abstract class Kind {
  constructor(readonly label: string) {}

  abstract zero(): unknown;

  /** A copy of a value as it is to be kept, or a `FieldError` that names the field. */
  abstract check(value: unknown, depth?: Depth): unknown;

  /** Of a checked value. */
  toWire(value: unknown): unknown {
    return value;
  }

  fromWire(wire: unknown, _directory: Directory): unknown {
    return this.check(wire);
  }

  protected wrong(noun: string, value: unknown): never {
    const shown = typeof value === "object" && value ? Object.prototype.toString.call(value) : String(value);
    throw new FieldError(`${this.label} must be ${noun}, not ${typeof value} ${shown.slice(0, 40)}`);
  }

  protected checkLength(length: number, most = Infinity): void {
    if (length > most) throw new FieldError(`${this.label} has length ${length}, above its max_length of ${most}`);
  }
}

/** Compares values of any kind, in either form. Actors and players are equal only to themselves. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Symbol.iterator in a && Symbol.iterator in b) {
    const [left, right] = [[...(a as unknown[])], [...(b as unknown[])]];
    return left.length === right.length && left.every((item, at) => same(item, right[at]));
  }
  return [a, b].every((side) => side.constructor === Object) && same(Object.entries(a), Object.entries(b));
}
