// One run of Colyseus's side: node run.mjs TRACE SETTINGS. It prints one JSON object.
// It makes the calls that a Colyseus room's serializer makes in each patch, with the smallest types that fit.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocket, WebSocketServer } from "ws";

const { clients, width, radius, seesAll, sockets, pem, warmUp } = JSON.parse(process.argv[3]);
const file = readFileSync(process.argv[2]);
const trace = new Int32Array(file.buffer, file.byteOffset, file.length / 4);
const ROW = 7;
const count = trace[0];

Encoder.BUFFER_SIZE = 8 << 20;
const coordinate = () => (width < 65536 ? t.uint16() : t.uint32());
const Wanderer = schema(
  { x: coordinate(), y: coordinate(), z: t.uint16(), yaw: t.uint8(), health: t.uint8(), state: t.uint8() },
  "Wanderer",
);
const Room = schema({ actors: seesAll ? t.map(Wanderer) : t.map(Wanderer).view() }, "Room");
const room = new Room();
const encoder = new Encoder(room);
const actors = Array.from({ length: count }, () => new Wanderer());

// The game's own copy of the values, brought up to date outside the timer.
const [xs, ys, zs, yaws, healths, states] = Array.from({ length: 6 }, () => new Int32Array(count).fill(-1));
const movedAt = new Int32Array(count);
let position = 0;

function readTick(tick) {
  const movers = new Int32Array(trace[position++]);
  const rare = [];
  for (let n = 0; n < movers.length; n++, position += ROW) {
    const i = (movers[n] = trace[position]);
    if (healths[i] !== trace[position + 5] || states[i] !== trace[position + 6]) rare.push(i);
    xs[i] = trace[position + 1];
    ys[i] = trace[position + 2];
    zs[i] = trace[position + 3];
    yaws[i] = trace[position + 4];
    healths[i] = trace[position + 5];
    states[i] = trace[position + 6];
    movedAt[i] = tick;
  }
  return [movers, rare];
}

function write(movers, rare) {
  for (let n = 0; n < movers.length; n++) {
    const i = movers[n];
    const actor = actors[i];
    actor.x = xs[i];
    actor.y = ys[i];
    actor.z = zs[i];
    actor.yaw = yaws[i];
  }
  for (const i of rare) {
    actors[i].health = healths[i];
    actors[i].state = states[i];
  }
}

// Colyseus leaves interest management to the game, so this gives it a quick one: a counting-sort grid.
const cellSize = radius / 2;
const side = Math.floor(width / cellSize) + 1;
const cellStarts = new Int32Array(side * side + 2);
const cellOf = new Int32Array(count);
const sorted = new Int32Array(count);
const eyes = Array.from({ length: seesAll ? 0 : clients }, () => ({
  view: new StateView(),
  seenAt: new Int32Array(count).fill(-1),
  seen: [],
}));

function sortIntoCells() {
  cellStarts.fill(0);
  for (let i = 0; i < count; i++) {
    cellOf[i] = ((ys[i] / cellSize) | 0) * side + ((xs[i] / cellSize) | 0);
    cellStarts[cellOf[i] + 2]++;
  }
  for (let cell = 2; cell < cellStarts.length; cell++) cellStarts[cell] += cellStarts[cell - 1];
  for (let i = 0; i < count; i++) sorted[cellStarts[cellOf[i] + 1]++] = i;
}

function look(eye, x, y, tick) {
  const { view, seenAt } = eye;
  const column = (x / cellSize) | 0;
  const line = (y / cellSize) | 0;
  const seen = [];
  for (let row = Math.max(line - 2, 0); row <= Math.min(line + 2, side - 1); row++) {
    const end = cellStarts[row * side + Math.min(column + 3, side)];
    for (let at = cellStarts[row * side + Math.max(column - 2, 0)]; at < end; at++) {
      const i = sorted[at];
      const dx = xs[i] - x;
      const dy = ys[i] - y;
      if (dx * dx + dy * dy > radius * radius) continue;
      if (seenAt[i] !== tick - 1) view.add(actors[i]);
      seenAt[i] = tick;
      seen.push(i);
    }
  }
  for (const i of eye.seen) if (seenAt[i] !== tick) view.remove(actors[i]);
  eye.seen = seen;
}

async function openSockets() {
  const listener = (pem ? https.createServer({ key: pem, cert: pem }) : http.createServer()).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const server = new WebSocketServer({ server: listener });
  const ends = [];
  for (let n = 0; n < clients; n++) {
    ends.push(new WebSocket(`${pem ? "wss" : "ws"}://127.0.0.1:${listener.address().port}`, { rejectUnauthorized: false }));
    await once(ends[n], "open");
  }
  return [[...server.clients], ends];
}

const [senders, receivers] = sockets ? await openSockets() : [[], []];
write(...readTick(0));
actors.forEach((actor, i) => room.actors.set(String(i), actor));
const decoder = new Decoder(new Room());
decoder.decode(encoder.encodeAll().slice());
encoder.discardChanges();

const tickMs = [];
const applyMs = [];
let payloadBytes = 0;
let changes = 0;
for (let tick = 1; position < trace.length; tick++) {
  const [movers, rare] = readTick(tick);
  const arrivals = receivers.map((socket) => once(socket, "message"));
  const began = performance.now();
  write(movers, rare);
  if (!seesAll) sortIntoCells();
  for (let n = 0; n < eyes.length; n++) look(eyes[n], xs[n], ys[n], tick);
  const cursor = { offset: 0 };
  let patch = encoder.encode(cursor);
  let bytes = seesAll ? patch.length * clients : 0;
  const sharedEnd = cursor.offset;
  for (let n = 0; n < eyes.length; n++) {
    const own = encoder.encodeView(eyes[n].view, sharedEnd, cursor);
    bytes += own.length;
    if (n === 0) patch = own;
  }
  for (const socket of senders) socket.send(patch);
  encoder.discardChanges();
  const encoded = performance.now();
  decoder.decode(patch);
  const applied = performance.now();
  await Promise.all(arrivals);
  if (tick <= warmUp) continue;
  tickMs.push(encoded - began);
  applyMs.push(applied - encoded);
  payloadBytes += bytes;
  changes += seesAll ? movers.length * clients : 0;
  for (const eye of eyes) for (const i of eye.seen) changes += movedAt[i] === tick;
}

const held = decoder.state.actors;
const expected = seesAll ? [...actors.keys()] : eyes[0].seen;
const isRight = (i) => {
  const { x, y, z, yaw, health, state } = held.get(String(i));
  return x === xs[i] && y === ys[i] && z === zs[i] && yaw === yaws[i] && health === healths[i] && state === states[i];
};
if (held.size !== expected.length || !expected.every(isRight)) throw new Error("the client holds a wrong state");
const rank = (times, share) => times.sort((a, b) => a - b)[Math.floor((times.length - 1) * share)];
const figures = { tick_ms: rank(tickMs, 0.5), p99_ms: rank(tickMs, 0.99), apply_ms: rank(applyMs, 0.5) };
console.log(JSON.stringify({ ...figures, payload_bytes: payloadBytes, changes }));
process.exit(0);
