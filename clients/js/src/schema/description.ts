/** The schema, as the server sends it. */

import type { Word } from "../wire/words";

export interface Schema {
  tick_rate: number;
  services: {
    replication: { history: number; actors: Record<string, ActorType>; messages: Record<string, Type> };
    prediction: { ticking: "fixed" | "independent"; repeat_s?: number; max_stall_s?: number };
    bulk?: { chunk_bytes: number };
  };
}

export interface ActorType {
  bases: string[];
  fields: Record<string, Type>;
  controls: Type | null;
  calls: Record<string, CallType>;
}

export interface CallType {
  route: "server" | "request" | "owner" | "multicast";
  reliable: boolean;
  arguments: Record<string, Type>;
  result?: Type;
}

/** Which details a type has depends on its `type`. */
export interface Type {
  type: string;
  name: string;
  min?: Word;
  max?: Word;
  clamp?: boolean;
  step?: number;
  turn?: number;
  max_length?: number;
  members: Record<string, Word>;
  flags?: boolean;
  values: (string | Word | boolean)[];
  /** The position of a choice's zero. */
  zero?: number;
  /** On a recursive struct: the others that its links name, from 1. Link 0 names the struct itself. */
  linked?: Type[];
  to: number;
  target: string;
  item: Type;
  items: Type[];
  key: Type;
  value: Type;
  fields: Record<string, Type>;
  /** Hexadecimal MessagePack. */
  default?: string;
  press?: boolean;
  smooth?: boolean;
  predicted?: boolean;
}
