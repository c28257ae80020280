import type { LinkEvents, Options, Reason } from "../api";
import { LimitError, ProtocolError, UsageError } from "../errors";
import type { Handlers } from "../handlers";
import { type Channel, checkSize, type Mailroom } from "../protocol/channel";
import { type Connection, payloadBytes } from "../protocol/connection";
import { DATAGRAM_BYTES, DEFAULT_LIMITS, Delivery, type Limits } from "../protocol/constants";
import { ReliableChannel } from "../protocol/reliable";
import { UnreliableChannel } from "../protocol/unreliable";
import type { Schema } from "../schema/description";
import { pack, unpack } from "../wire/msgpack";
import { Clock } from "./clock";
import { Dialer } from "./dialer";
import type { Seat } from "./reloading";
import { type Wish, wishOf } from "./wish";

const WIRE_VERSION = 2;
const MAX_NAME_LENGTH = 64;
const MAX_VERSION_LENGTH = 32;
const LINGER_S = 2;
const GOODBYES = 3;
const URGENT = 0;
/** A page that was frozen through its time to resume has this long to find out how things stand. */
const AFTER_FREEZE_S = 5;
const SEAT_LOST: Reason = { text: "you were away too long, or the server has restarted", cause: "seat_lost" };
const Tag = {
  HELLO: 0,
  CHALLENGE: 1,
  RESUME: 2,
  RESUMED: 3,
  LOG_IN: 4,
  WELCOME: 5,
  MAP: 7,
  NET_SPEED: 8,
  LOADED: 9,
  RESTARTED: 10,
  PLACED: 11,
  QUEUED: 12,
};

type Declared = [name: string, delivery: number, priority: number][];
/** A server with many matches gives no time, since each has its own. */
type Challenge = [nonce: Uint8Array, game: string, tickRate: number, timeS: number | null, Limits, Declared, Schema];
type Settings = Record<string, unknown>;

/** An edit of the settings would reach nobody, so it throws. */
function freeze(value: unknown): void {
  if (Array.isArray(value) || value?.constructor === Object) Object.values(Object.freeze(value)).forEach(freeze);
}

/** What an earlier session of this player had. */
export interface Past {
  seat: Seat | null;
  /** A match to try before what the options ask for. */
  code: string | null;
}

/** The client's side of hello, login and resume, and the channels that outlive a connection. */
export class Session implements Mailroom {
  limits = DEFAULT_LIMITS;
  readonly inbox: Mailroom["inbox"] = [];
  readonly dialer: Dialer;
  /** By channel. Messages on any other belong to services that this client lacks, and are dropped. */
  readonly routes = new Map<string, (data: Uint8Array) => void>();
  /** Called when the server names a map, before it is loaded. */
  onMap = (): void => {};
  now = -Infinity;
  /** Null until there is a match to keep time with. */
  clock: Clock | null = null;
  /** A spectator has one too, which no player has. */
  playerId = 0;
  /** The match's, on a server that has many. */
  code: string | null = null;
  /** From the word that it is to go to another match, until it is there. */
  isMoving = false;
  readonly wish: Wish;
  map: { name: string; settings: Settings; value: unknown } = { name: "", settings: {}, value: null };
  connected = false;
  reason: Reason | null = null;
  /** Nothing more will be sent. */
  finished = false;
  /** From number 1 on. Channel 0 belongs to a connection. */
  #channels: Channel[] = [];
  #urgent: Channel[] = [];
  /** From the last Welcome. It resumes the session, and tells a restarted server who this was. */
  #seat: Seat | null = null;
  /** It is moving, and the server cannot yet tell whose the new connection is. */
  #owesTicket = false;
  #past: Past;
  /** The latest, which holds if the server turns out to have restarted. */
  #challenge: Challenge | null = null;
  /** Only the last load that began may finish. */
  #loads = 0;
  #giveUpAt: number | null = null;
  /** While it is not connected: from when that counts as an outage. */
  #outageAt = 0;
  /** From `reconnecting` until `resumed`, so that they come in pairs. */
  #isReconnecting = false;
  /** The reason, as the server is told it. */
  #goodbye: Reason | null = null;

  constructor(
    readonly options: Options,
    past: Past,
    dial: (events: LinkEvents) => void,
    readonly handlers: Handlers,
    wake: () => void,
    readonly onSchema: (game: string, schema: Schema) => void,
  ) {
    const { name = "", token = "", options: extra = {}, netSpeedBytesS = 1, version = "" } = options;
    if (typeof name !== "string" || [...name].length > MAX_NAME_LENGTH) {
      throw new UsageError(`name must be a string of at most ${MAX_NAME_LENGTH} characters`);
    }
    if (typeof token !== "string") throw new UsageError("token must be a string");
    if (!Number.isInteger(netSpeedBytesS) || netSpeedBytesS < 1) throw new UsageError("netSpeedBytesS must be above 0");
    if (extra?.constructor !== Object) throw new UsageError("options must be a plain object");
    if (typeof version !== "string" || [...version].length > MAX_VERSION_LENGTH) {
      throw new UsageError(`version must be a string of at most ${MAX_VERSION_LENGTH} characters`);
    }
    pack(extra);
    this.wish = wishOf(options);
    this.#past = past;
    this.dialer = new Dialer(dial, this, pack([Tag.HELLO, WIRE_VERSION, null, options.version]), wake);
    this.routes.set("clock", (data) => this.clock?.answer(data, this.now));
    this.routes.set("session", (data) => this.#onSession(unpack(data) as unknown[]));
  }

  get payloadBytes(): number {
    return payloadBytes(Math.min(this.limits.datagram_bytes, DATAGRAM_BYTES));
  }

  /** For the next session. Only a match that it made is worth asking for: any other wish can simply be made again. */
  get past(): Past {
    return { seat: this.#seat ?? this.#past.seat, code: this.wish.is_new ? (this.code ?? this.#past.code) : null };
  }

  findChannel(name: string): Channel | undefined {
    return this.#channels.find((candidate) => candidate.name === name);
  }

  channel(name: string): Channel {
    const channel = this.findChannel(name);
    if (!channel) throw new ProtocolError(`has no channel ${name}`);
    return channel;
  }

  receive(now: number): void {
    if (now - this.now > AFTER_FREEZE_S && this.#giveUpAt !== null && !this.reason) {
      this.#giveUpAt = Math.max(this.#giveUpAt, now + AFTER_FREEZE_S);
    }
    this.now = Math.max(now, this.now);
    if (!this.#challenge) this.#giveUpAt ??= this.now + this.limits.timeout_s;
    this.dialer.receive(this.now, (connection) => {
      if (!connection.channels.length) this.#greet(connection);
      for (const [channel, data] of this.inbox.splice(0)) {
        if (this.reason && !this.#owesTicket) return;
        if (channel === "control") this.#onControl(unpack(data) as unknown[], connection);
        else this.routes.get(channel)?.(data);
      }
    });
  }

  #greet(connection: Connection): void {
    connection.channels = connection.urgent = [new ReliableChannel(0, "control", this)];
    connection.channels[0].send(this.dialer.hello);
  }

  #onControl([tag, ...values]: unknown[], connection: Connection): void {
    if (tag === Tag.CHALLENGE && this.#seat) {
      this.#challenge = values as Challenge;
      this.#owesTicket = false;
      connection.channels[0].send(pack([Tag.RESUME, values[0], this.#seat[1]]));
    } else if (tag === Tag.CHALLENGE && !this.connected) {
      this.#endOutage(false);
      this.#challenge = values as Challenge;
      this.#onChallenge(this.#challenge);
      this.#adopt(connection);
    } else if (tag === Tag.RESUMED && this.#seat && !this.connected) {
      this.#adopt(connection);
      this.#endOutage(false);
    } else if (tag === Tag.RESTARTED && this.#challenge && !this.connected) {
      this.playerId = 0;
      this.#loads++;
      this.isMoving ||= values[0] === true;
      this.#endOutage(values[0] !== true);
      if (!this.reason) this.#onChallenge(this.#challenge);
      if (!this.reason) this.#adopt(connection);
    } else {
      throw new ProtocolError(`sent the login message ${tag} out of turn`);
    }
  }

  #endOutage(restored: boolean): void {
    if (!this.#isReconnecting) return;
    this.#isReconnecting = false;
    this.handlers.emit("resumed", restored);
  }

  #adopt(connection: Connection): void {
    connection.urgent = [connection.channels[0], ...this.#urgent];
    connection.channels = [connection.channels[0], ...this.#channels];
    this.connected = true;
    this.#giveUpAt = null;
  }

  #onChallenge([nonce, game, , timeS, limits, declared, schema]: Challenge): void {
    const all: Declared = [["session", Delivery.RELIABLE, 1], ...declared];
    this.limits = limits;
    this.#channels = all.map(([name, delivery], at) =>
      delivery === Delivery.RELIABLE
        ? new ReliableChannel(at + 1, name, this)
        : Object.assign(new UnreliableChannel(at + 1, name, this), { newestOnly: delivery === Delivery.NEWEST }),
    );
    this.#urgent = this.#channels.filter((_, at) => all[at][2] === URGENT);
    this.clock = timeS === null ? null : new Clock(timeS, this.now);
    this.onSchema(game, schema);
    const { name = "", token = "", options = {}, netSpeedBytesS } = this.options;
    // After a restart or a move, its ticket leads to its match. If the save is older, it asks as it first did.
    const code = this.code === null ? this.#past.code : null;
    const wish = code === null ? this.wish : { code, spectate: this.wish.spectate };
    const login = pack([Tag.LOG_IN, nonce, 0, name, token, options, this.past.seat, wish]);
    try {
      checkSize(login.length, limits, "before_login_bytes");
    } catch (error) {
      if (error instanceof LimitError) this.close({ text: `the login of ${error.message}`, cause: "limit" });
      return;
    }
    this.channel("session").send(login);
    if (netSpeedBytesS) this.channel("session").send(pack([Tag.NET_SPEED, netSpeedBytesS]));
  }

  #onSession([tag, ...values]: unknown[]): void {
    if (tag === Tag.WELCOME) [this.playerId] = this.#seat = values.slice(1) as [number, Uint8Array];
    else if (tag === Tag.MAP) void this.#load(...(values as [number, string, Settings]));
    else if (tag === Tag.PLACED) this.#onPlaced(...(values as [string, number]));
    else if (tag === Tag.QUEUED) this.#onQueued(...(values as [number, number, number, string]));
    else throw new ProtocolError(`sent the login message ${tag} out of turn`);
  }

  #onQueued(position: number, waiting: number, missing: number, note: string): void {
    this.code = null;
    this.handlers.emit("queued", { position, waiting, missing, note });
  }

  #onPlaced(code: string, timeS: number): void {
    const { isMoving } = this;
    this.clock = new Clock(timeS, this.now);
    this.code = code;
    this.isMoving = false;
    if (isMoving) this.handlers.emit("moved", code);
  }

  async #load(serial: number, name: string, settings: Settings): Promise<void> {
    const load = ++this.#loads;
    freeze(settings);
    this.onMap();
    try {
      let value = this.options.loadMap?.(name, settings) ?? null;
      if (value instanceof Promise) value = await value;
      if (load !== this.#loads || this.reason) return;
      this.map = { name, settings, value };
      this.channel("session").send(pack([Tag.LOADED, serial]));
      this.handlers.emit("mapLoaded", name);
    } catch (error) {
      if (load !== this.#loads) return;
      this.handlers.report(error);
      this.close({ text: `the client could not load the map "${name}": ${error}`, cause: "error" });
    }
  }

  send(): void {
    const request = this.connected && this.playerId && this.clock?.ask(this.now);
    if (request) this.channel("clock").send(request);
    this.dialer.poll(this.now);
    if (this.reason) this.#linger(this.reason);
    else this.#judgeLink();
  }

  #judgeLink(): void {
    const { dialer, now } = this;
    const ended = dialer.connection?.reason;
    const { fault } = dialer;
    if (dialer.refused) {
      this.close(typeof fault === "string" ? { text: fault, cause: "refused" } : fault);
    } else if (ended?.cause === "no_match" && this.#past.code !== null && !this.#seat) {
      this.#past = { seat: null, code: null };
      this.#challenge = null;
      this.connected = false;
      dialer.startOver(now);
    } else if (ended && !this.#mayGoOn(ended)) {
      this.close(ended.cause === "seat_lost" ? SEAT_LOST : ended);
    } else if (now >= (this.#giveUpAt ?? Infinity)) {
      const silence = { text: "the server does not answer", cause: "timeout" } as const;
      this.close(typeof fault === "string" ? { ...silence, ...(fault && { detail: fault }) } : fault);
    } else {
      if (ended) this.#redial(ended);
      if (this.#challenge && !this.connected && now >= this.#outageAt && !this.#isReconnecting) {
        this.#isReconnecting = true;
        this.handlers.emit("reconnecting");
      }
    }
  }

  #mayGoOn({ cause }: Reason): boolean {
    const mayResume = cause === "timeout" && (this.limits.resume_s > 0 || this.isMoving);
    // One that waits for a match logs in again, although it has no seat to resume.
    return (this.#seat !== null || this.#challenge?.[3] === null) && (mayResume || cause === "moved");
  }

  #redial(ended: Reason): void {
    const { dialer, now, limits } = this;
    const isMove = ended.cause === "moved";
    const goodbye = isMove ? dialer.connection?.goodbye(ended) : undefined;
    if (goodbye) dialer.send([goodbye]);
    dialer.startOver(now, goodbye);
    this.#owesTicket = this.isMoving ||= isMove;
    // A move ends a link that works, so the silence that makes an outage has yet to pass.
    this.#outageAt = now + (isMove ? limits.timeout_s : 0);
    if (!this.connected) return;
    this.connected = false;
    this.#giveUpAt = Math.max(this.#outageAt + limits.resume_s, now + (this.isMoving ? limits.login_s : 0));
  }

  /** Later updates deliver what is queued and then the reason. */
  close(reason: Reason, goodbye = reason): void {
    if (this.reason) return;
    this.reason = reason;
    this.#goodbye = goodbye;
    this.connected = false;
    this.#giveUpAt = this.now + LINGER_S;
    this.dialer.poll(this.now);
    this.#linger(reason);
    this.handlers.emit("disconnected", reason);
    this.handlers.muted = true;
  }

  #linger(reason: Reason): void {
    const connection = this.dialer.connection;
    // A seat is held for it in the next match, so it goes on dialling until it can say who is leaving.
    this.#owesTicket &&= reason.cause === "closed";
    const owes = this.#owesTicket || connection?.channels.some((channel) => !channel.flushed);
    const delivering = !connection?.reason && owes;
    if (!delivering || reason.cause === "protocol" || this.now >= (this.#giveUpAt ?? 0)) this.finish();
  }

  /** Say goodbye now, whatever is still on its way. */
  finish(): void {
    const [{ connection }, goodbye] = [this.dialer, this.#goodbye];
    const datagrams = connection && goodbye ? Array.from({ length: GOODBYES }, () => connection.goodbye(goodbye)) : [];
    this.dialer.send(datagrams);
    this.dialer.startOver(Infinity, datagrams.at(-1));
    this.finished = true;
  }
}
