/** The golden vectors of docs/protocol.md. tests/web/test_vectors.py checks the same ones. */

import { deepEqual, equal, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Handlers } from "../src/handlers";
import { PredictedCall, seedFrom } from "../src/prediction/call";
import { Controller } from "../src/prediction/controller";
import type { Track } from "../src/prediction/track";
import { Acks } from "../src/protocol/acks";
import { Connection } from "../src/protocol/connection";
import { CAUSES, DEFAULT_LIMITS } from "../src/protocol/constants";
import { acceptedId, initDatagram } from "../src/protocol/handshake";
import { ReliableChannel } from "../src/protocol/reliable";
import type { Surroundings } from "../src/replication/entity";
import { applyEdits } from "../src/replication/history";
import { Catalog, type Layout } from "../src/replication/layout";
import { Population } from "../src/replication/population";
import type { Post } from "../src/replication/post";
import { Replica, undated } from "../src/replication/replica";
import { kindOf, structOf } from "../src/schema/build";
import { NOBODY } from "../src/schema/kind";
import { BitReader } from "../src/wire/bits";
import { fromHex, Reader, Writer } from "../src/wire/bytes";
import { pack, unpack } from "../src/wire/msgpack";
import { sha256 } from "../src/wire/sha256";
import { wordOf } from "../src/wire/words";

const PAGE = readFileSync("../../docs/protocol.md", "utf8");
const VECTORS = Object.assign({}, ...[...PAGE.matchAll(/```json\n(.*?)```/gs)].map(([, block]) => JSON.parse(block)));
const unhex = (text: string) => fromHex(text.replaceAll(" ", ""));

test("varints", () => {
  for (const [value, data] of VECTORS.varints) {
    deepEqual(new Writer().varint(value).finish(), unhex(data));
    equal(new Reader(unhex(data)).varint(), value);
  }
});

test("the handshake of an encrypted link", () => {
  const { ephemeral, init, accept, id } = VECTORS.handshake;
  deepEqual(initDatagram(unhex(ephemeral)), unhex(init));
  deepEqual(acceptedId(unhex(accept), unhex(ephemeral)), unhex(id));
  equal(acceptedId(unhex(accept), new Uint8Array(32)), null);
});

test("the first packet", () => {
  const mailroom = { limits: DEFAULT_LIMITS, payloadBytes: 900, inbox: [] };
  const connection = new Connection(unhex(VECTORS.handshake.id), mailroom, true, 0);
  connection.channels = [new ReliableChannel(0, "control", mailroom)];
  connection.channels[0].send(pack([0, 2, null, null]));
  deepEqual(connection.poll(0), [unhex(VECTORS.hello)]);
});

test("an ack", () => {
  const [acks, frame] = [new Acks(), new Writer()];
  for (const sequence of VECTORS.ack.received) acks.accept(sequence, true, 0);
  acks.write(frame, 1000, 0);
  deepEqual(frame.finish(), unhex(VECTORS.ack.frame));
});

test("the causes", () => {
  deepEqual(/The causes, from 0, are: (.*?)\./s.exec(PAGE)?.[1].split(/,\s+/), CAUSES);
});

test("values", () => {
  for (const [type, value, data, read] of VECTORS.values) {
    const kind = kindOf("vector", type);
    deepEqual(pack(kind.toWire(kind.check(value))), unhex(data));
    deepEqual(kind.fromWire(unpack(unhex(data)), NOBODY), read);
  }
});

test("counts and words", () => {
  for (const [value, data] of VECTORS.counts) equal(new BitReader(unhex(data)).count(), value);
  for (const word of VECTORS.words) {
    equal(new BitReader(unhex(word.data)).word(wordOf(BigInt(word.old))), wordOf(BigInt(word.new)));
  }
});

test("edits", () => {
  deepEqual(applyEdits(VECTORS.edits.old, unpack(unhex(VECTORS.edits.data))), VECTORS.edits.new);
});

test("the life of a door", () => {
  const population = new Population(new Catalog("Hall", VECTORS.schema), { playerId: () => 1 } as Surroundings);
  const replica = new Replica(population, {} as Post, new Handlers(console.error));
  for (const { channel, data, world } of VECTORS.door) {
    if (channel === "state") ok(population.readUpdate(unhex(data)));
    else replica.receiveStream(unhex(data));
    replica.apply(0);
    deepEqual(Object.fromEntries([...population.entities].map(([id, entity]) => [id, entity.confirmed])), world);
  }
});

test("the life of a spark", () => {
  const { fields, messages, origin, exact } = VECTORS.sparks;
  const schema = structuredClone(VECTORS.schema);
  schema.services.replication.actors = { Spark: { bases: [], fields, controls: null, calls: {} } };
  const population = new Population(new Catalog("Forge", schema), { playerId: () => 1 } as Surroundings);
  const replica = new Replica(population, {} as Post, new Handlers(console.error));
  const origins: unknown[] = [];
  const ignore = () => {};
  population.hooks = {
    claim: (arrivals) => origins.push(...arrivals.flatMap((arrival) => Object.values(arrival.origin ?? {}))),
    ...{ updated: ignore, arrive: ignore, expectEnd: ignore, depart: ignore, whenDrawn: ignore },
    isShownAhead: () => false,
  };
  for (const { channel, data, heights, tick } of messages) {
    if (channel === "events") replica.receiveEvent(unhex(data), 0);
    else replica.receiveStream(unhex(data));
    replica.apply(0);
    replica.apply(0); // An early event is read after the fields are shown.
    deepEqual(Object.fromEntries([...population.entities].map(([id, { values }]) => [id, values.height])), heights);
    equal(replica.messageTick, tick ?? replica.messageTick);
  }
  deepEqual(origins, Object.values(origin));
  const [{ history, layout }] = population.entities.values();
  deepEqual(history.newest.words.slice(layout.exact, layout.exact + 3), exact);
});

test("the tick of an AT", () => {
  for (const { near, data, tick } of VECTORS.at) equal(undated(unhex(data), near, 0)[0], tick);
});

test("rolls", () => {
  const { seed, world_tick, phase, floats, class: number, owner, first_spawns_seed } = VECTORS.rolls;
  const call = new PredictedCall({ entity: { seed } } as Track, 0, world_tick, phase);
  deepEqual([call.random(), call.random()], floats);
  equal(seedFrom(call.legacy({ number } as Layout), owner), first_spawns_seed);
});

test("SHA-256 is Node's for each length up to three blocks", () => {
  for (let length = 0; length <= 183; length++) {
    const message = Uint8Array.from({ length }, (_, at) => 251 * at + length);
    const digest = Buffer.from(sha256(message).buffer, 0, 32).toString("hex");
    equal(digest, createHash("sha256").update(message).digest("hex"));
  }
});

test("inputs", () => {
  const { controls, held, ticks, view_tick, data } = VECTORS.inputs;
  const kind = structOf(controls.name, controls.fields);
  const controller = new Controller([kind], 60, NOBODY);
  controller.set(held, kind, [view_tick]);
  for (const tick of ticks) controller.sample(tick, kind, [view_tick]);
  deepEqual(controller.encode(3, 30, true), unhex(data));
});
