/** From the schema's descriptions to kinds. */

import { ProtocolError } from "../errors";
import { fromHex } from "../wire/bytes";
import { unpack } from "../wire/msgpack";
import { BytesKind, LiteralKind, ReferenceKind, StrKind } from "./atoms";
import { ChoiceKind, DictKind, type Field, ListKind, OptionalKind, SetKind, StructKind, TupleKind } from "./containers";
import type { Type } from "./description";
import { type Kind, NOBODY } from "./kind";
import { BoolKind, EnumKind, FloatKind, IntKind, VectorKind } from "./numbers";

export function kindOf(label: string, type: Type, links: StructKind[] = []): Kind {
  const inner = (nested: Type) => kindOf(label, nested, links);
  switch (type.type) {
    case "bool":
      return new BoolKind(label);
    case "int":
      return new IntKind(label, type);
    case "float":
      return new FloatKind(label, type);
    case "vec2":
      return new VectorKind(label, type, 2);
    case "vec3":
      return new VectorKind(label, type, 3);
    case "quat":
      return new VectorKind(label, type, 4);
    case "enum":
      return new EnumKind(label, type);
    case "literal":
      return new LiteralKind(label, type.values);
    case "str":
      return new StrKind(label, type);
    case "bytes":
      return new BytesKind(label, type);
    case "reference":
      return new ReferenceKind(label, type.target);
    case "list":
    case "tuple":
      return new ListKind(label, inner(type.item), type.max_length);
    case "set":
    case "frozenset":
      return new SetKind(label, inner(type.item), type.max_length);
    case "dict":
      return new DictKind(label, inner(type.key), inner(type.value), type.max_length);
    case "fixed":
      return new TupleKind(label, type.items.map(inner));
    case "optional":
      return new OptionalKind(inner(type.item));
    case "struct":
      return structOf(type.name, type.fields, type.linked);
    case "link":
      return links[type.to];
    case "choice":
      return new ChoiceKind(label, type.items.map(inner) as StructKind[], type.zero);
    default:
      throw new ProtocolError(`declares ${label} as ${type.type}, which this client does not know; update it`);
  }
}

export function structOf(name: string, fields: Record<string, Type>, linked?: Type[]): StructKind {
  // All are made before any has its fields, since those may link to any of them.
  const types = [{ name, fields }, ...(linked ?? [])].map((type) => ({ ...type, made: [] as Field[] }));
  const links = types.map((type) => new StructKind(type.name, type.made, Boolean(linked)));
  for (const type of types) {
    type.made.push(...Object.entries(type.fields).map((entry) => fieldOf(type.name, ...entry, links)));
  }
  return links[0];
}

export function fieldOf(owner: string, name: string, type: Type, links: StructKind[] = []): Field {
  const kind = kindOf(`${owner}.${name}`, type, links);
  const wire = type.default === undefined ? undefined : unpack(fromHex(type.default));
  return {
    name,
    kind,
    press: type.press ?? false,
    default: () => (wire === undefined ? kind.zero() : kind.fromWire(wire, NOBODY)),
  };
}

export function holdsReference({ type, item, key, value, items = [], fields = {}, linked = [] }: Type): boolean {
  const inner = [item, key, value, ...items, ...Object.values(fields), ...linked];
  return type === "reference" || inner.some((nested) => nested && holdsReference(nested));
}
