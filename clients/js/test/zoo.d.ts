// Written by `tickwire types`. Use it as connect<Zoo>().

import type * as tw from "./tickwire.js";

export type Mood = "CALM" | "ANGRY";

export type Rank = "LOW" | "HIGH";

export type Perk = "FAST" | "TALL" | "RARE";

export interface Sword {
  readonly edge: number;
  readonly runes: ReadonlyArray<string>;
}

export interface Shield {
  readonly weight: number;
  readonly bearer: Beast | Cub | null;
}

export interface Sack {
  readonly top: (Sack & { $type: "Sack" }) | (Pouch & { $type: "Pouch" });
  readonly rest: ReadonlyArray<Sack>;
}

export interface Pouch {
  readonly finder: Beast | Cub | null;
  readonly lining: Sack | null;
}

export interface Sample {
  readonly flag: boolean;
  readonly count: number;
  readonly wide: bigint;
  readonly exact: number;
  readonly stepped: number;
  readonly bounded: number;
  readonly angle: number;
  readonly flat: tw.Vec2;
  readonly point: tw.Vec3;
  readonly turn: tw.Quat;
  readonly mood: Mood;
  readonly rank: Rank;
  readonly perks: ReadonlyArray<Perk>;
  readonly text: string;
  readonly blob: Uint8Array;
  readonly friend: Beast | Cub | null;
  readonly keeper: tw.Player | null;
  readonly numbers: ReadonlyArray<number>;
  readonly path: ReadonlyArray<tw.Vec2>;
  readonly tags: ReadonlySet<string>;
  readonly herd: ReadonlySet<Beast | Cub>;
  readonly stock: ReadonlyMap<string, ReadonlyArray<Sword>>;
  readonly grudges: ReadonlyMap<Beast | Cub, number>;
  readonly pair: readonly [number, string];
  readonly maybe: number | null;
  readonly sword: Sword;
  readonly held: (Sword & { $type: "Sword" }) | (Shield & { $type: "Shield" }) | null;
  readonly gait: "walk" | "run" | 3 | true;
  readonly sack: Sack;
}

export interface Stick {
  readonly push: tw.Vec2;
  readonly gear: number;
  readonly jump: boolean;
}

export interface Beast extends tw.Actor {
  readonly $type: "Beast";
  readonly flag: boolean;
  readonly count: number;
  readonly wide: bigint;
  readonly exact: number;
  readonly stepped: number;
  readonly bounded: number;
  readonly angle: number;
  readonly flat: tw.Vec2;
  readonly point: tw.Vec3;
  readonly turn: tw.Quat;
  readonly mood: Mood;
  readonly rank: Rank;
  readonly perks: ReadonlyArray<Perk>;
  readonly text: string;
  readonly blob: Uint8Array;
  readonly friend: Beast | Cub | null;
  readonly keeper: tw.Player | null;
  readonly numbers: ReadonlyArray<number>;
  readonly path: ReadonlyArray<tw.Vec2>;
  readonly tags: ReadonlySet<string>;
  readonly herd: ReadonlySet<Beast | Cub>;
  readonly stock: ReadonlyMap<string, ReadonlyArray<Sword>>;
  readonly grudges: ReadonlyMap<Beast | Cub, number>;
  readonly pair: readonly [number, string];
  readonly maybe: number | null;
  readonly sword: Sword;
  readonly held: (Sword & { $type: "Sword" }) | (Shield & { $type: "Shield" }) | null;
  readonly gait: "walk" | "run" | 3 | true;
  readonly sack: Sack;
  readonly stamp: number;
  readonly secret: number;
  readonly diary: Sword;
}

export interface Cub extends tw.Actor {
  readonly $type: "Cub";
  readonly flag: boolean;
  readonly count: number;
  readonly wide: bigint;
  readonly exact: number;
  readonly stepped: number;
  readonly bounded: number;
  readonly angle: number;
  readonly flat: tw.Vec2;
  readonly point: tw.Vec3;
  readonly turn: tw.Quat;
  readonly mood: Mood;
  readonly rank: Rank;
  readonly perks: ReadonlyArray<Perk>;
  readonly text: string;
  readonly blob: Uint8Array;
  readonly friend: Beast | Cub | null;
  readonly keeper: tw.Player | null;
  readonly numbers: ReadonlyArray<number>;
  readonly path: ReadonlyArray<tw.Vec2>;
  readonly tags: ReadonlySet<string>;
  readonly herd: ReadonlySet<Beast | Cub>;
  readonly stock: ReadonlyMap<string, ReadonlyArray<Sword>>;
  readonly grudges: ReadonlyMap<Beast | Cub, number>;
  readonly pair: readonly [number, string];
  readonly maybe: number | null;
  readonly sword: Sword;
  readonly held: (Sword & { $type: "Sword" }) | (Shield & { $type: "Shield" }) | null;
  readonly gait: "walk" | "run" | 3 | true;
  readonly sack: Sack;
  readonly stamp: number;
  readonly secret: number;
  readonly diary: Sword;
  readonly age: number;
}

export interface Walker extends tw.Actor {
  readonly $type: "Walker";
  position: tw.Vec2;
  jumps: number;
  readonly name: string;
  readonly notes: ReadonlyArray<number>;
  rename(name?: string): void;
  note(number: number): void;
  echo(sample: Sample): Promise<Sample>;
  halve(number: number): Promise<number>;
}

export interface Comet extends tw.Actor {
  readonly $type: "Comet";
  readonly position: tw.Vec3;
  readonly heading: number;
  readonly spin: tw.Quat;
}

export interface Zoo extends tw.Game {
  actors: {
    Beast: Beast | Cub;
    Cub: Cub;
    Walker: Walker;
    Comet: Comet;
  };
  calls: {
    Beast: {
      roar: [loudness: number, at: Beast | Cub | null];
    };
    Cub: {
      roar: [loudness: number, at: Beast | Cub | null];
    };
    Walker: {
      whisper: [text: string];
    };
    Comet: {};
  };
  controls: {
    Walker: Stick;
  };
  messages: {
    Sample: Sample;
  };
}
