// Written by `tickwire types`. Use it as connect<Arena>().

import type * as tw from "./tickwire.js";

export interface Controls {
  readonly move: tw.Vec2;
  readonly aim: number;
  readonly laser: boolean;
  readonly rocket: boolean;
}

export interface RollCall {}

export interface Sighting {
  readonly name: string;
  readonly score: number;
  readonly health: number;
  readonly position: tw.Vec2;
}

export interface Roll {
  readonly ships: ReadonlyMap<number, Sighting>;
}

export interface Ship extends tw.Actor {
  readonly $type: "Ship";
  position: tw.Vec2;
  heading: number;
  velocity: tw.Vec2;
  cooldown: number;
  reloading: number;
  readonly health: number;
  readonly score: number;
  readonly name: string;
  rename(name: string): void;
}

export interface Rocket extends tw.Actor {
  readonly $type: "Rocket";
  position: tw.Vec2;
  readonly heading: number;
  fuel: number;
}

export interface Arena extends tw.Game {
  actors: {
    Ship: Ship;
    Rocket: Rocket;
  };
  calls: {
    Ship: {
      beam: [length: number, hit: boolean];
      explode: [position: tw.Vec2];
    };
    Rocket: {};
  };
  controls: {
    Ship: Controls;
  };
  messages: {
    RollCall: RollCall;
    Roll: Roll;
  };
}
