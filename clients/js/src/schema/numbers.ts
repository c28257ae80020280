/** The field types that fit in a fixed number of 64-bit words. */

import { FieldError } from "../errors";
import { clamp, dot, normalized } from "../math";
import { bitsOfFloat, floatOfBits, type Word, wordOf } from "../wire/words";
import type { Type } from "./description";
import { Kind, NOBODY } from "./kind";

const MAX_STEPS = 2 ** 52;
const AXES = ["x", "y", "z", "w"];

export abstract class WordKind extends Kind {
  readonly size: number = 1;

  toWords(value: unknown): Word[] {
    return [this.toWire(value) as Word];
  }

  fromWords(words: readonly Word[], first: number): unknown {
    return this.fromWire(words[first], NOBODY);
  }
}

export class BoolKind extends WordKind {
  zero(): boolean {
    return false;
  }

  check(value: unknown): boolean {
    return typeof value === "boolean" || value === 0 || value === 1 ? Boolean(value) : this.wrong("a boolean", value);
  }

  override toWords(value: unknown): Word[] {
    return [Number(value)];
  }
}

function bounded(label: string, type: Type, value: Word, low: Word, high: Word): Word {
  if (value >= low && value <= high) return value;
  const [side, bound] = value > high ? ["above its max", type.max] : ["below its min", type.min];
  if (bound === undefined) throw new FieldError(`${label} is ${value}, too far from zero to be sent`);
  if (!type.clamp) throw new FieldError(`${label} is ${value}, ${side} of ${bound}`);
  return bound;
}

const exactly = (value: Word): Word => (typeof value === "number" ? value : wordOf(value));

/** A bigint if a bound is beyond what a number holds exactly. Otherwise a number, unless the value itself is. */
export class IntKind extends WordKind {
  readonly #convert: (value: Word) => Word;

  constructor(
    label: string,
    readonly type: Type,
  ) {
    super(label);
    this.#convert = [type.min, type.max].every((bound) => Number.isSafeInteger(bound ?? 0)) ? exactly : BigInt;
  }

  zero(): Word {
    const { min = 0, max = 0 } = this.type;
    if (min > 0) return this.#convert(min);
    return this.#convert(max >= 0 ? 0n : max);
  }

  check(value: unknown): Word {
    if (typeof value !== "bigint" && !Number.isInteger(value)) this.wrong("a whole number", value);
    const { min = -(2n ** 63n), max = 2n ** 63n - 1n } = this.type;
    const kept = bounded(this.label, this.type, value as Word, min, max);
    if (typeof kept === "number" && !Number.isSafeInteger(kept)) {
      throw new FieldError(`${this.label} is ${kept}, which a number may have rounded; give it as a bigint`);
    }
    return this.#convert(kept);
  }

  override toWire(value: unknown): Word {
    return wordOf(BigInt(value as Word));
  }
}

/** Floats, alone or as the components of a vector. Smoothing works on these. */
export abstract class RealKind extends WordKind {
  /** Steps in 1; or 0, for floats that travel exactly. */
  readonly scale: number;
  readonly low: number;
  readonly high: number;
  readonly isRotation: boolean;
  readonly #lowSteps: number;
  readonly #highSteps: number;

  constructor(
    label: string,
    readonly type: Type,
  ) {
    super(label);
    const scale = type.step ? 1 / type.step : 0;
    this.scale = Math.abs(scale - Math.round(scale)) <= 1e-12 * scale ? Math.round(scale) : scale;
    const reach = type.step ? MAX_STEPS * type.step : Number.MAX_VALUE;
    this.low = Number(type.min ?? -reach);
    this.high = Number(type.max ?? reach);
    // Adding 0 turns -0, which would travel as a float, into 0.
    this.#lowSteps = Math.floor(this.low * this.scale + 1e-9) + 0;
    this.#highSteps = Math.ceil(this.high * this.scale - 1e-9) + 0;
    this.isRotation = type.type === "quat";
  }

  abstract split(value: unknown): number[];
  abstract join(components: readonly number[]): unknown;

  zero(): unknown {
    return this.join(this.isRotation ? [0, 0, 0, 1] : Array(this.size).fill(clamp(0, this.low, this.high)));
  }

  check(value: unknown): unknown {
    const components = this.split(value).map((component) => {
      if (!Number.isFinite(component))
        this.wrong(this.size > 1 ? "made of finite numbers" : "a finite number", component);
      return Number(bounded(this.label, this.type, component, this.low, this.high));
    });
    if (!this.isRotation) return this.join(components);
    const squared = dot(components, components);
    if (!squared) throw new FieldError(`${this.label} is all zeros, which is no rotation`);
    return this.join(Math.abs(squared - 1) < 1e-9 ? components : normalized(components));
  }

  #quantise(value: number): number {
    if (!this.scale) return value;
    if (value >= this.high) return this.#highSteps;
    return value <= this.low ? this.#lowSteps : Math.floor(value * this.scale + 0.5);
  }

  #restore(wire: readonly number[]): number[] {
    if (!this.scale) return [...wire];
    const components = wire.map((steps) =>
      steps >= this.#highSteps ? this.high : steps <= this.#lowSteps ? this.low : steps / this.scale,
    );
    return this.isRotation ? normalized(components) : components;
  }

  override toWire(value: unknown): unknown {
    const wire = this.split(value).map((component) => this.#quantise(component));
    return this.size > 1 ? wire : wire[0];
  }

  override fromWire(wire: unknown): unknown {
    return this.join(this.#restore((this.size > 1 ? (wire as Word[]) : [wire]).map(Number)));
  }

  override toWords(value: unknown): Word[] {
    return this.split(value).map((component) => (this.scale ? this.#quantise(component) : bitsOfFloat(component)));
  }

  components(words: readonly Word[], first: number): number[] {
    return this.#restore(words.slice(first, first + this.size).map(this.scale ? Number : floatOfBits));
  }

  override fromWords(words: readonly Word[], first: number): unknown {
    return this.join(this.components(words, first));
  }
}

export class FloatKind extends RealKind {
  split(value: unknown): number[] {
    return [value as number];
  }

  join(components: readonly number[]): number {
    return components[0];
  }
}

export class VectorKind extends RealKind {
  constructor(
    label: string,
    type: Type,
    override readonly size: number,
  ) {
    super(label, type);
  }

  split(value: unknown): number[] {
    if (Array.isArray(value) && value.length === this.size) return value;
    const axes = AXES.slice(0, this.size);
    if (typeof value !== "object" || !value || Array.isArray(value)) this.wrong(`{${axes}}`, value);
    return axes.map((axis) => (value as Record<string, number>)[axis]);
  }

  join([x, y, z, w]: readonly number[]): unknown {
    return this.size === 2 ? { x, y } : this.size === 3 ? { x, y, z } : { x, y, z, w };
  }
}

/** A member's name; or for flags, an array of names. */
export class EnumKind extends WordKind {
  readonly #codes: Map<unknown, Word>;

  constructor(
    label: string,
    readonly type: Type,
  ) {
    super(label);
    this.#codes = new Map(Object.entries(type.members));
  }

  zero(): unknown {
    return this.type.flags ? [] : [...this.#codes.keys()][0];
  }

  check(value: unknown): unknown {
    return this.fromWire(this.toWire(value));
  }

  #code(name: unknown): Word {
    return this.#codes.get(name) ?? this.wrong(`one of ${[...this.#codes.keys()].join(", ")}`, name);
  }

  override toWire(value: unknown): Word {
    if (!this.type.flags) return this.#code(value);
    if (!Array.isArray(value)) this.wrong(`an array of ${this.type.name} names`, value);
    return wordOf(value.reduce((bits: bigint, name) => bits | BigInt(this.#code(name)), 0n));
  }

  override fromWire(wire: unknown): unknown {
    const members = [...this.#codes];
    if (this.type.flags) return members.filter(([, bit]) => BigInt(bit) & BigInt(wire as Word)).map(([name]) => name);
    return members.find(([, code]) => code === wire)?.[0] ?? this.wrong(`a member of ${this.type.name}`, wire);
  }
}
