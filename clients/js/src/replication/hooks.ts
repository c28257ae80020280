import type { Fields } from "../schema/containers";
import type { Entity } from "./entity";
import type { History, Link } from "./history";
import type { Layout } from "./layout";

/** One actor of a SPAWN. */
export interface Arrival {
  readonly slot: number;
  readonly id: number;
  readonly layout: Layout;
  /** Which predicted code spawned it. The site is 0 unless that code spawned its class from several lines. */
  readonly origin: { spawnerId: number; tick: number; site: number } | null;
  readonly history: History;
  /** The predicted spawn that is to become this actor. */
  predicted?: Entity;
}

/** What replication tells prediction, and asks of it. */
export interface Hooks {
  /** Fills in their `predicted`. */
  claim(arrivals: Arrival[]): void;
  /** The server has said something of it, perhaps for the first time. */
  updated(entity: Entity, former: Link): void;
  /** Tells the page of an actor that it has not seen before. */
  arrive(entity: Entity): void;
  /** An echo says that the stream will despawn it. */
  expectEnd(entity: Entity, tick: number): void;
  /** Tells the page, unless prediction has despawned it already. */
  depart(entity: Entity, tick: number, isNews: boolean, ended: boolean): void;
  /** Whether prediction has drawn changes of its predicted fields that the server has yet to tell. */
  isShownAhead(entity: Entity): boolean;
  /** While the handlers run, the actor reads as `fields` say. */
  whenDrawn(entity: Entity | null, tick: number, topic: string, values: unknown[], fields?: Fields): void;
}
