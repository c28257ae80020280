import { ProtocolError } from "../errors";
import type { Handlers } from "../handlers";
import type { Directory } from "../schema/kind";
import { Reader } from "../wire/bytes";
import { unpack } from "../wire/msgpack";
import { type Entity, Member } from "./entity";
import type { Population } from "./population";
import { Letter, type Post } from "./post";
import { Publisher } from "./publisher";

const MAX_EARLY_EVENTS = 256;
const EARLY_TICKS = 60;
const AT_BYTES = 3;

/** A message's tick, which is `otherwise` unless it has an AT, and the rest of it. */
export function undated(data: Uint8Array, near: number, otherwise: number): [tick: number, rest: Uint8Array] {
  if (data[0] !== Letter.AT) return [otherwise, data];
  if (data.length <= AT_BYTES) throw new ProtocolError("sent a malformed tick");
  // The shifts keep 24 bits of the distance, with their sign.
  const distance = (((data[1] | (data[2] << 8) | (data[3] << 16)) - near) << 8) >> 8;
  return [near + distance, data.subarray(1 + AT_BYTES)];
}

export const callTopic = (name: string, method: string) => `call ${name}.${method}`;
export const messageTopic = (name: string) => `message ${name}`;

/** Takes the server's messages. They have their effect, and the page's code runs, in `apply`. */
export class Replica {
  readonly publisher: Publisher;
  /** This client's, once it has joined. */
  player: Member | null = null;
  /** After the network's tick `networkTick`, the world had run `worldTick` of its own. */
  beat = { paused: false, worldTick: 0, networkTick: 0 };
  /** In which the server made the call, the message or the despawn that is being applied. */
  messageTick = 0;
  /** The server has said that every spawn and despawn up to this tick is here. It says so only when asked. */
  completeTick = 0;
  #streamsTick = 0;
  #stream: Uint8Array[] = [];
  #position = 0;
  /** The last place in the stream that an unreliable message has named. */
  #furthest = 0;
  /** Unreliable calls and messages, each with how many messages the stream held before it. */
  #events: { position: number; cameAt: number; data: Uint8Array }[] = [];

  constructor(
    readonly population: Population,
    readonly post: Post,
    readonly handlers: Handlers,
  ) {
    this.publisher = new Publisher(population, handlers);
  }

  /** It stands still in a pause. */
  worldTickAt(tick: number): number {
    const { paused, worldTick, networkTick } = this.beat;
    return paused ? worldTick : worldTick + tick - networkTick;
  }

  /** Whether the server is known to have sent spawns, despawns or calls that are not here yet. */
  get isStreamBehind(): boolean {
    return this.#furthest > this.#position;
  }

  receiveStream(data: Uint8Array): void {
    this.#stream.push(data);
  }

  receiveEvent(data: Uint8Array, tick: number): void {
    const reader = new Reader(data);
    const position = reader.varint();
    this.#furthest = Math.max(this.#furthest, position);
    this.#events.push({ position, cameAt: tick, data: reader.take(reader.left) });
  }

  apply(tick: number): void {
    for (const data of this.#stream.splice(0)) {
      while (this.#events[0]?.position <= this.#position) this.#handleEvent(this.#events.splice(0, 1)[0].data, tick);
      this.#position++;
      const [dated, rest] = undated(data, tick, this.#streamsTick);
      this.messageTick = this.#streamsTick = dated;
      if (rest.length) this.#handle(rest);
    }
    this.publisher.flush();
    const crowded = this.#events.length > MAX_EARLY_EVENTS;
    // One that overtook part of the stream waits only if that part holds an actor that it names.
    this.#events = this.#events.filter(
      ({ position, cameAt, data }) =>
        !this.#handleEvent(data, tick, position > this.#position, tick - cameAt < EARLY_TICKS && !crowded),
    );
  }

  /** False if it has to wait. */
  #handleEvent(event: Uint8Array, near: number, isEarly = false, isFresh = false): boolean {
    const [tick, data] = undated(event, near, 0);
    this.messageTick = tick;
    if (tick && !data.length) {
      if (!isEarly) this.completeTick = Math.max(this.completeTick, tick);
      return !(isEarly && isFresh);
    }
    if (data[0] !== Letter.UPDATE && data[0] !== Letter.DESPAWN) return this.#handle(data, isEarly && isFresh);
    // An echo says something only while the stream has not brought its message.
    if (isEarly && data[0] === Letter.UPDATE) {
      this.population.readUpdate(data.subarray(1));
      this.publisher.flush();
    } else if (isEarly) {
      for (const entity of this.population.readDespawns(data.subarray(1)).values()) {
        if (entity) this.population.hooks?.expectEnd(entity, tick);
      }
    }
    return true;
  }

  /** Tell the page that every actor and player has gone. */
  clear(): void {
    this.player = null;
    this.#despawn(this.population.remove(), false);
    for (const id of [...this.population.players.keys()]) this.#removePlayer(id);
  }

  /** False if it has to wait. */
  #handle(data: Uint8Array, mayWait = false): boolean {
    const [letter, body] = [data[0], data.subarray(1)];
    if (letter === Letter.SPAWN) {
      this.#spawn(body);
      return true;
    }
    if (letter === Letter.UPDATE) {
      if (this.population.readUpdate(body)) return true;
      throw new ProtocolError("sent a large update against a state that the client does not hold");
    }
    if (letter !== Letter.PLAYERS_CAME) this.publisher.flush();
    if (letter === Letter.DESPAWN || letter === Letter.VANISH) {
      this.#despawn(this.population.remove(this.population.readDespawns(body).keys()), letter === Letter.DESPAWN);
      return true;
    }
    return this.#handlePacked(letter, unpack(body) as never[], mayWait);
  }

  #spawn(body: Uint8Array): void {
    // All of them exist before any is filled in, so that they can refer to each other.
    const arrivals = this.population.readSpawns(body);
    const unseen = arrivals.filter(({ held }) => !held);
    for (const entity of arrivals) this.publisher.cameOrWent(entity.id, false);
    this.publisher.publish(arrivals);
    for (const entity of unseen) this.population.hooks?.arrive(entity);
  }

  #despawn(departures: Entity[], ended: boolean): void {
    const wereAlive = departures.map(({ alive }) => alive);
    for (const entity of departures) {
      entity.alive = false;
      this.publisher.forget(entity);
    }
    for (const [at, entity] of departures.entries())
      this.population.hooks?.depart(entity, this.messageTick, wereAlive[at], ended);
  }

  #tell(entity: Entity | null, topic: string, values: unknown[]): void {
    this.population.hooks?.whenDrawn(entity, this.messageTick, topic, values);
    this.handlers.emit(topic, ...values);
  }

  #handlePacked(letter: number, body: never[], mayWait: boolean): boolean {
    const { population, handlers } = this;
    let missed = false;
    const directory: Directory = (id, isPlayer) => {
      const found = population.find(id, isPlayer);
      missed ||= !found;
      return found;
    };
    switch (letter) {
      case Letter.MESSAGE: {
        const kind = population.catalog.messages[body[0]];
        const message = kind.fromWire(body[1], directory);
        if (mayWait && missed) return false;
        this.#tell(null, messageTopic(kind.name), [message]);
        break;
      }
      case Letter.CALL: {
        const entity = population.entities.get(body[0]);
        if (!entity) return !mayWait;
        const call = entity.layout.calls[body[1]];
        const values = Object.values(call.parameters.fromWire(body[2], directory));
        if (mayWait && missed) return false;
        for (const name of entity.layout.lineage)
          this.#tell(entity, callTopic(name, call.name), [entity.actor, ...values]);
        break;
      }
      case Letter.REPLY:
        this.post.settle(body[0], body[1], body[2], directory);
        break;
      case Letter.PLAYERS_CAME:
        for (const [id, name] of body as [number, string][]) this.#addPlayer(id, name);
        break;
      case Letter.PLAYERS_STATUS:
        for (const entry of body as (number | [number, string, boolean])[]) {
          const id = typeof entry === "number" ? Math.abs(entry) : entry[0];
          const status = typeof entry === "number" ? { connected: entry > 0 } : { name: entry[1], connected: entry[2] };
          Object.assign(population.players.get(id) ?? {}, status);
        }
        break;
      case Letter.PLAYERS_LEFT:
        for (const id of body) this.#removePlayer(id);
        break;
      case Letter.BEAT:
        // Its echoes come in any order. Where the ticks start again, after a move or a restore, so does the replica.
        if (body[2] >= this.beat.networkTick) this.beat = { paused: body[0], worldTick: body[1], networkTick: body[2] };
        break;
      case Letter.JOINED:
        this.player = population.players.get(body[1]) ?? null;
        if (this.player) handlers.emit("joined", this.player);
        break;
      default:
        throw new ProtocolError(`sent a message of the unknown kind ${letter}`);
    }
    return true;
  }

  #addPlayer(id: number, name: string): void {
    if (this.population.players.has(id)) return;
    const player = new Member(id, name);
    this.population.players.set(id, player);
    this.publisher.cameOrWent(id, true);
    this.handlers.emit("playerJoined", player);
  }

  #removePlayer(id: number): void {
    const player = this.population.players.get(id);
    if (!player) return;
    player.alive = player.connected = false;
    this.population.players.delete(id);
    this.publisher.cameOrWent(id, true);
    this.handlers.emit("playerLeft", player);
  }
}
