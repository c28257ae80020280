import type { AnyGame, Client, Events, Options, Player, Reason, Stats, Timing, World } from "./api";
import { ProtocolError, Refused, TickwireError, UsageError } from "./errors";
import { drawnTopic, type Handler, Handlers } from "./handlers";
import { browserDial } from "./links/dial";
import type { Choices } from "./prediction/choices";
import { Codebook, checkCode, codeFrom } from "./prediction/code";
import { type Catalog, unknown } from "./replication/layout";
import { changeTopic } from "./replication/publisher";
import { callTopic, messageTopic } from "./replication/replica";
import type { Fields } from "./schema/containers";
import type { Schema } from "./schema/description";
import { Services } from "./services";
import { Session } from "./session/session";
import { ClientWorld } from "./world";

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
];

export class GameClient implements Client<AnyGame, Player | null>, Choices {
  readonly world: World;
  readonly joined: Promise<Player | null>;
  readonly codebook = new Codebook();
  readonly maxRewindS: number;
  predicting = true;
  interpolating = true;
  readonly #clock: () => number;
  readonly #handlers: Handlers;
  readonly #session: Session;
  readonly #timer?: ReturnType<typeof setInterval>;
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
    // A hidden tab's timers are slowed to a crawl, but its sockets still deliver.
    const wake = () => {
      const now = this.#clock();
      if (this.#updating) return;
      if (now - this.#attendedAt > UNATTENDED_S && now - this.#session.now > TIMER_MS / 2000) this.#update();
    };
    const dial = options.dial ?? browserDial(options);
    this.#session = new Session(options, dial, this.#handlers, options.clock ? () => {} : wake, this.#start.bind(this));
    this.world = new ClientWorld(this.#session, () => this.#services);
    this.joined = new Promise((resolve, reject) => {
      this.#handlers.add("joined", resolve);
      this.#handlers.add("spectating", () => resolve(null));
      this.#handlers.add("disconnected", ({ text, cause }: Reason) => {
        this.#services?.end(`disconnected: ${text}`);
        reject(new (cause === "refused" ? Refused : TickwireError)(text));
      });
    });
    this.joined.catch(() => {}); // A page may listen for "disconnected" instead.
    if (!options.clock) this.#timer = setInterval(wake, TIMER_MS);
    if (options.leaveWithPage ?? true) globalThis.addEventListener?.("pagehide", this.#leave);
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
    return this.#services?.replica.player ?? null;
  }

  get code(): string | null {
    return this.#session.code;
  }

  get spectating(): boolean {
    return !this.reason && (this.#services?.isWatching ?? false);
  }

  get reason(): Reason | null {
    return this.#session.reason;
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
    return { transport, rttMs: rttS * 1000, loss, bytesSent, bytesReceived, corrections, leadMs, delayMs };
  }

  update(): void {
    if (this.#updating) throw new UsageError("update() was called from inside an update");
    this.#attendedAt = this.#clock();
    this.#update();
  }

  #update(): void {
    const session = this.#session;
    this.#updating = true;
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
    if (session.finished) this.#release();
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

  close(text = "the player left"): void {
    this.#session.close({ text, cause: "closed" });
    if (this.#session.finished) this.#release();
  }

  readonly #leave = (): void => {
    this.close();
    this.#session.finish();
  };

  #release(): void {
    clearInterval(this.#timer);
    globalThis.removeEventListener?.("pagehide", this.#leave);
  }
}
