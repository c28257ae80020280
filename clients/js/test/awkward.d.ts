// Written by `tickwire types`. Use it as connect<Awkward>({ version: "1.1" }).

import type * as tw from "./tickwire.js";

export interface Item {
  readonly value: number;
}

export interface Item2 {
  readonly value: string;
}

export interface Map2 extends tw.Actor {
  readonly $type: "Map";
  readonly first: Item;
  readonly second: Item2;
  readonly anything: Map2 | null;
  readonly lookup: ReadonlyMap<number, Map2 | null>;
  "new"(default_: number, times?: number): Promise<void>;
}

export interface Awkward extends tw.Game {
  version: "1.1";
  actors: {
    Map: Map2;
    Base: Map2;
  };
  calls: {
    Map: {
      ring: [function_: number];
    };
    Base: {
      ring: [function_: number];
    };
  };
  controls: {};
  messages: {};
}
