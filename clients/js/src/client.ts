import type { AnyGame, Client, Events, Options, Player, Reason, Stats, Timing, World } from "./api";
import { ProtocolError, Refused, TickwireError, UsageError } from "./errors";
import { drawnTopic, type Handler, Handlers } from "./handlers";
import { browserDial } from "./links/dial";
import { type Relayed, relayedBy } from "./links/relay";
import type { Choices } from "./prediction/choices";
import { Codebook, checkCode, codeFrom } from "./prediction/code";
import { type Catalog, unknown } from "./replication/layout";
import { changeTopic } from "./replication/publisher";
import { callTopic, messageTopic } from "./replication/replica";
import type { Fields } from "./schema/containers";
import type { Schema } from "./schema/description";
import { Services } from "./services";
import { REDIAL_S } from "./session/dialer";
import { findSeat, leaveSeat } from "./session/reloading";
import { type Past, Session } from "./session/session";
import { repeat } from "./timer";
import { ClientWorld } from "./world";

const LEFT = "the player left";
const TIMER_MS = 16;
const MAX_REWIND_S = 0.5;
/** After this long without a call of `update`, the client takes over. */
const UNATTENDED_S = 0.1;
const EVENTS: readonly (keyof Events)[] = [
  "queued",
  "joined",
  "spectating",
  "moved",
  "spawned",
  "despawned",
  "playerJoined",
  "playerLeft",
  "mapLoaded",
  "snapshot",
  "block",
  "reconnecting",
  "resumed",
  "disconnected",
  "rejoining",
];

export class GameClient implements Client<AnyGame, Player | null>, Choices {
  readonly world: World;
  joined!: Promise<Player | null>;
  readonly codebook = new Codebook();
  readonly maxRewindS: number;
  predicting = true;
  interpolating = true;
  readonly #clock: () => number;
  readonly #handlers: Handlers;
  readonly #options: Options;
  readonly #relayed: Relayed | null;
  #session: Session;
  #settle!: { resolve(player: Player | null): void; reject(error: Error): void };
  #stopTimer: (() => void) | null = null;
  /** From `rejoin`, which a handler may call, until the next update starts the new session. */
  #isRejoining = false;
  #services: Services | null = null;
  /** Names that the page has used, to be checked once the schema is here. */
  #unchecked: ((catalog: Catalog) => unknown)[] = [];
  #controls: Fields | null = null;
  #attendedAt = -Infinity;
  #updating = false;

  constructor(options: Options) {
    this.maxRewindS = options.maxRewindS ?? MAX_REWIND_S;
    if (!(this.maxRewindS >= 0)) throw new UsageError("maxRewindS must be 0 or more");
    this.#clock = options.clock ?? (() => performance.now() / 1000);
    this.#handlers = new Handlers(options.onError ?? ((error) => console.error(error)));
    this.#options = options;
    this.#relayed = relayedBy(options);
    this.#session = this.#newSession({ seat: findSeat(options), code: null });
    this.world = new ClientWorld(
      () => this.#session,
      () => this.#services,
    );
    this.#handlers.add("joined", (player: Player) => this.#settle.resolve(player));
    this.#handlers.add("spectating", () => this.#settle.resolve(null));
    this.#handlers.add("disconnected", ({ text, cause }: Reason) => {
      this.#services?.end(`disconnected: ${text}`);
      this.#settle.reject(new (cause === "refused" ? Refused : TickwireError)(text));
    });
    this.#engage();
  }

  #newSession(past: Past): Session {
    const [options, relayed] = [this.#options, this.#relayed];
    const dial = options.dial ?? browserDial(options, relayed);
    const asked = relayed ? { ...options, code: relayed.matchCode } : options;
    return new Session(asked, past, dial, this.#handlers, this.#wake, this.#start.bind(this));
  }

  /** A hidden tab's timers are slowed to a crawl, but its sockets still deliver. */
  readonly #wake = (): void => {
    if (this.#updating || this.#options.clock) return;
    const [now, session] = [this.#clock(), this.#session];
    const isDue = !session.connected || now - session.now > TIMER_MS / 2000;
    if (isDue && now - this.#attendedAt > UNATTENDED_S) this.#update();
  };

  #engage(): void {
    this.joined = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
    this.joined.catch(() => {}); // A page may listen for "disconnected" instead.
    if (!this.#options.clock) this.#stopTimer ??= repeat(this.#wake, TIMER_MS);
    globalThis.addEventListener?.("pagehide", this.#leave);
  }

  rejoin(): Promise<Player | null> {
    if (this.reason) {
      this.#isRejoining = true;
      this.#engage();
    }
    return this.joined;
  }

  #startAgain(): void {
    const ended = this.#session;
    if (!ended.finished) ended.finish();
    this.#isRejoining = this.#handlers.muted = false;
    this.#session = this.#newSession(ended.past);
    // A handler may answer every refusal with another try.
    this.#session.dialer.startOver(ended.now + REDIAL_S);
    this.#controls = this.controls;
    this.#services?.clear();
    this.#services = null;
    this.#handlers.emit("rejoining");
  }

  /** It runs again for a move to another match, and when the server has restarted, perhaps with another schema. */
  #start(game: string, schema: Schema): void {
    if (this.#services) {
      const why = this.#session.isMoving ? "the client moved to another match" : "the server restarted from a save";
      this.#services.end(why);
      this.#services.clear();
      this.#controls = this.controls; // What is held stays held, and nothing is pressed again.
    }
    const services = new Services(game, schema, this.#session, this);
    this.#services = services;
    for (const check of this.#unchecked.splice(0)) this.#handlers.guard(() => check(services.catalog));
    this.#handlers.guard(() => services.prediction.setControls(this.#controls));
  }

  get player(): Player | null {
    return this.#isRejoining ? null : (this.#services?.replica.player ?? null);
  }

  get code(): string | null {
    const { code, playerId } = this.#session;
    const host = this.#relayed?.hostCode;
    if (host === undefined || !(code || playerId)) return code;
    return code?.startsWith(host) ? code : host + (code ?? "");
  }

  get spectating(): boolean {
    return !this.#session.reason && (this.#services?.isWatching ?? false);
  }

  get reason(): Reason | null {
    return this.#isRejoining ? null : this.#session.reason;
  }

  get serverTimeS(): number {
    return this.#session.clock?.timeS(this.#session.now) ?? 0;
  }

  get controls(): Fields | null {
    return this.#services ? this.#services.prediction.controls : this.#controls;
  }

  set controls(controls: Fields | null) {
    this.#services?.prediction.setControls(controls);
    this.#controls = controls;
  }

  get stats(): Stats {
    const { transport, bytesSent, bytesReceived, connection } = this.#session.dialer;
    const { predictor, tickS = 0, ahead, behind } = this.#services?.prediction ?? {};
    const corrections = predictor?.corrections ?? 0;
    const { rttS = 0, loss = 0 } = connection?.recovery ?? {};
    const [leadMs, delayMs] = [ahead?.offset ?? 0, 0 - (behind?.offset ?? 0)].map((ticks) => ticks * tickS * 1000);
    const path = this.#relayed ? "relayed" : "direct";
    return { transport, path, rttMs: rttS * 1000, loss, bytesSent, bytesReceived, corrections, leadMs, delayMs };
  }

  update(): void {
    if (this.#updating) throw new UsageError("update() was called from inside an update");
    this.#attendedAt = this.#clock();
    this.#update();
  }

  #update(): void {
    this.#updating = true;
    if (this.#isRejoining) this.#startAgain();
    const session = this.#session;
    try {
      if (!session.finished) session.receive(this.#clock());
      if (!session.reason && session.clock) this.#services?.update();
      if (!session.finished) session.send();
    } catch (error) {
      // The page's code is guarded, so this came of what the server sent.
      const what = error instanceof ProtocolError ? error.message : `sent something unreadable (${error})`;
      session.close({ text: `protocol error: the server ${what}`, cause: "protocol" });
      session.finish();
    }
    this.#updating = false;
    this.#releaseIfOver();
  }

  #check(check: (catalog: Catalog) => unknown): void {
    if (this.#services) check(this.#services.catalog);
    else this.#unchecked.push(check);
  }

  #listen(topic: string, handler: Handler, timing?: Timing): () => void {
    return this.#handlers.add(timing?.drawn ? drawnTopic(topic) : topic, handler);
  }

  on(event: keyof Events, handler: Handler, timing?: Timing): () => void {
    if (!EVENTS.includes(event)) throw new UsageError(`there is no event ${event}; there are ${EVENTS.join(", ")}`);
    if (timing?.drawn && event !== "spawned" && event !== "despawned") {
      throw new UsageError(`drawn is for calls, messages, changes, spawned and despawned; ${event} is not drawn`);
    }
    return this.#listen(event, handler, timing);
  }

  onChange(name: string, field: string, handler: Handler, timing?: Timing): () => void {
    this.#check((catalog) => {
      const { fields } = catalog.under(name)[0];
      return fields.some((known) => known.name === field) || unknown(name, "field", field, fields);
    });
    return this.#listen(changeTopic(name, field), handler, timing);
  }

  onCall(name: string, method: string, handler: Handler, timing?: Timing): () => void {
    this.#check((catalog) => {
      const calls = catalog.under(name)[0].calls.filter(({ toServer }) => !toServer);
      return calls.some((known) => known.name === method) || unknown(name, "call to clients", method, calls);
    });
    return this.#listen(callTopic(name, method), handler, timing);
  }

  onMessage(name: string, handler: Handler, timing?: Timing): () => void {
    this.#check((catalog) => catalog.message(name));
    return this.#listen(messageTopic(name), handler, timing);
  }

  predict(name: string, given: unknown = {}): void {
    const code = codeFrom(given);
    this.#check((catalog) => checkCode(catalog, name, code));
    this.codebook.add(name, code);
  }

  send(name: string, fields: unknown = {}, { reliable = true } = {}): void {
    if (this.#session.wish.spectate) throw new UsageError("a spectator sends no calls or messages");
    if (!this.#services?.replica.player) throw new UsageError("the client has not joined; await client.joined first");
    this.#services.post.message(name, fields, reliable);
  }

  upload(data: Uint8Array, topic = ""): Promise<number> {
    if (this.#session.wish.spectate) throw new UsageError("a spectator uploads nothing");
    if (!this.player || this.reason) throw new UsageError("the client is not in the game; await client.joined first");
    if (!this.#services?.bulk) throw new UsageError("the game has no bulk channel; add Bulk() to its services");
    return this.#services.bulk.outbox.add(data, topic);
  }

  close(text = LEFT): void {
    if (this.#isRejoining) this.#settle.reject(new TickwireError(text));
    this.#isRejoining = false;
    this.#session.close({ text, cause: "closed" });
    this.#releaseIfOver();
  }

  /** Nothing tells a page whether it is being closed or reloaded, or whether the player will press Back. */
  readonly #leave = (): void => {
    const session = this.#session;
    const { seat } = session.past;
    const mayReturn = !this.reason;
    if (mayReturn && seat) leaveSeat(this.#options, seat, this.code);
    if (mayReturn) globalThis.addEventListener("pageshow", this.#comeBack, { once: true });
    if (mayReturn && this.#options.leaveWithPage === false) return;
    const cause = seat && !session.wish.spectate ? "reloading" : "closed";
    session.close({ text: LEFT, cause: "closed" }, { text: LEFT, cause });
    session.finish();
    this.#releaseIfOver();
  };

  readonly #comeBack = (): void => {
    findSeat(this.#options); // This client still has the seat, so no other page is to find it.
    void this.rejoin();
  };

  #releaseIfOver(): void {
    if (!this.#session.finished || this.#isRejoining) return;
    this.#stopTimer?.();
    this.#stopTimer = null;
    globalThis.removeEventListener?.("pagehide", this.#leave);
  }
}
