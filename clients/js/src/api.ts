export interface Vec2 {
  x: number;
  y: number;
}

export interface Vec3 extends Vec2 {
  z: number;
}

/** A rotation, of length 1. */
export interface Quat extends Vec3 {
  w: number;
}

export interface Player {
  readonly id: number;
  readonly name: string;
  /** False once they have left. */
  readonly alive: boolean;
  /** False while their link is down, and once they have left. */
  readonly connected: boolean;
}

/**
 * What every actor has. Its fields and its calls to the server are properties too, under their Python names.
 *
 * Values in fields, arguments and messages have these types:
 *
 * - `bool`, `float`, `str` and `bytes` are `boolean`, `number`, `string` and `Uint8Array`.
 * - An `int` is a `number`, or a `bigint` for a value beyond 2^53. It is always a `bigint` if the field's `min` or
 *   `max` is beyond that, so give a field such as a Steam id `max=2**63 - 1`. No int is rounded, and sending a `number`
 *   beyond 2^53 throws.
 * - `Vec2`, `Vec3` and `Quat` are `{x, y}`, `{x, y, z}` and `{x, y, z, w}`.
 * - An enum is its member's name, and flags are an array of names.
 * - A `list` or `tuple` is an array, a `set` is a `Set`, and a `dict` is a `Map`.
 * - A struct is an object. In a union of structs, it also has a `$type`.
 * - An actor or a `Player` is the client's own object for it, and `None` is `null`.
 *
 * A hidden field reads as its default. For a `default_factory`, that is the one value that it made when the class was
 * declared. Anyone who connects is sent these defaults. An RPC argument whose default is its type's zero must be given.
 */
export interface Actor {
  /** The name of its class. */
  readonly $type: string;
  /** The same on every peer, and never reused. A predicted spawn has one below 0 until the server's arrives. */
  readonly id: number;
  readonly owner: Player | null;
  /** False once it is gone or out of view. It stays readable. */
  readonly alive: boolean;
  /** Autonomous while this client's controls drive it, or it is this player's and is predicted here. */
  readonly role: "autonomous" | "simulated";
  /** For drawing: its `smooth` fields are where they belong in this frame. It is always the same object. */
  readonly smoothed: Readonly<this>;
  readonly net: Net<this>;
}

export interface Net<A> {
  /** The actor that it is attached to. */
  readonly parent: Actor | null;
  /** The server's newest fields, although prediction has moved on. */
  readonly confirmed: Readonly<Omit<A, keyof Actor>>;
  /** As the server has said. Null if it has not, which it does only where this client predicts or drives the actor. */
  readonly predictedBy: PredictedBy | null;
  /** For predicted code: this tick's move is no motion, so nothing is drawn in between. */
  teleport(): void;
}

export type PredictedBy = "owner" | "everyone" | "nobody";

export interface Placement {
  owner?: Player | null;
  /** Makes it a sub-object, with that actor's owner. */
  parent?: Actor | null;
}

/** The shape of a game's declarations, which `tickwire types` writes. */
export interface Game {
  /** By class, with its subclasses. */
  actors: object;
  /** By class and method: the arguments of the calls that the server makes. */
  calls: object;
  /** By class: what its `simulate` takes. */
  controls: object;
  messages: object;
  /** The game's `version`, if it has one. `connect` must then be given the same. */
  version?: string;
}

// biome-ignore lint/suspicious/noExplicitAny: without declarations, a field's type is known only at run time
type Loose = Record<string, any>;

/** For a page that has no declarations. */
export interface AnyGame extends Game {
  actors: Record<string, Actor & Loose>;
  calls: Record<string, Record<string, Loose[string][]>>;
  controls: Record<string, Loose>;
  messages: Record<string, Loose>;
}

type Name<Table> = keyof Table & string;
type ActorOf<G extends Game, Class> = G["actors"][Class & keyof G["actors"]];
type AnyActor<G extends Game> = G["actors"][keyof G["actors"]];

export interface World<G extends Game = AnyGame> {
  /** The world's tick that is being predicted, and that controls are made for. It stands still in a pause. */
  readonly tick: number;
  /** Whether predicted code is running a tick again. Guard sounds and other effects with it. */
  readonly replaying: boolean;
  /**
   * Whether the server has paused the game. Prediction stops and controls do nothing; calls and messages run.
   *
   * What the player did before the page heard of the pause happens after it.
   */
  readonly paused: boolean;
  readonly players: Player[];
  /** What `loadMap` returned. */
  readonly map: unknown;
  readonly mapName: string;
  readonly settings: Record<string, unknown>;
  /** A snapshot of the actors that the client knows now: all, or those of a class and its subclasses. */
  all(): AnyActor<G>[];
  all<Class extends Name<G["actors"]>>(name: Class): ActorOf<G, Class>[];
  /**
   * What to draw in this frame: the `smoothed` of each actor whose picture has begun, and has not yet ended.
   *
   * Each is the same object in every frame, so it can be the key of a `Map`; in a handler, it is `actor.smoothed`. An
   * actor glides across when its timeline changes. If a lost packet holds up its despawn, it stands where it ended
   * until that arrives.
   */
  drawn(): Readonly<AnyActor<G>>[];
  drawn<Class extends Name<G["actors"]>>(name: Class): Readonly<ActorOf<G, Class>>[];
  get(id: number): AnyActor<G> | null;
  /** The only actor of a class. Throws unless there is exactly one. */
  one<Class extends Name<G["actors"]>>(name: Class): ActorOf<G, Class>;
  /** This client's own actor of a class: the one that it drives, or else the oldest. */
  mine<Class extends Name<G["actors"]>>(name: Class): ActorOf<G, Class> | null;
  player(id: number): Player | null;
  /** From 0 up to 1. In predicted code, these four roll what Python's `world.random` does on the server. */
  random(): number;
  uniform(low: number, high: number): number;
  /** Both ends are included. */
  randint(low: number, high: number): number;
  choice<T>(items: readonly T[]): T;
  /** While `look` runs, the `smooth` fields of what is not predicted are where the player saw them. */
  rewind<T>(player: Player | null, look: () => T): T;
  /**
   * For predicted code. The actor appears at once, and becomes the server's or is withdrawn.
   *
   * Until the server's arrives, its calls throw. It is withdrawn if the server makes none, or if its spawner stops
   * being predicted first.
   */
  spawn<Class extends Name<G["actors"]>>(
    name: Class,
    fields?: Partial<Omit<ActorOf<G, Class>, keyof Actor>>,
    placement?: Placement,
  ): ActorOf<G, Class>;
  /**
   * For predicted code. Any actor goes at once, and comes back if the server does otherwise.
   *
   * It comes back as the same object, with another `spawned`.
   */
  despawn(actor: Actor): void;
}

export type Cause =
  | "closed"
  | "timeout"
  | "kicked"
  | "refused"
  | "full"
  | "version"
  | "schema"
  | "key"
  | "protocol"
  | "limit"
  | "too_slow"
  | "replaced"
  | "seat_lost"
  | "shutdown"
  | "error"
  | "desync"
  | "no_match"
  /** The client follows a move by itself, so no page is told this. */
  | "moved"
  /** What a page that is unloading tells the server. No page is told this. */
  | "reloading";

/** Why a session ended: the text to show a player, and a cause for code to test. */
export interface Reason {
  readonly text: string;
  readonly cause: Cause;
  /** What the browser said of the link, for a developer. */
  readonly detail?: string;
}

/** A snapshot or a block, from the server's bulk channel. */
export interface Payload {
  readonly id: number;
  readonly topic: string;
  readonly data: Uint8Array;
}

/** How a client stands while it waits for a match. */
export interface Queued {
  /** 1 for whoever has waited longest; 0 while the party is not complete. */
  readonly position: number;
  /** How many players and parties wait in this queue. */
  readonly waiting: number;
  /** How many of the party have yet to come. */
  readonly missing: number;
  /** The game's own words. */
  readonly note: string;
}

export interface Events<G extends Game = AnyGame> {
  /**
   * The client waits for its party, or in the game's queue. It comes again at a change, at most once a second.
   *
   * Until it has a match, `client.code` is null and its world is empty.
   */
  queued: [standing: Queued];
  /** This client is in the game. It comes again after each change of map, each move, and a restart from a save. */
  joined: [player: Player];
  /** What a spectator gets in place of `joined`: the match has arrived. */
  spectating: [];
  /**
   * The game has moved this client to another match. Every actor and player has gone, pending requests and uploads have
   * failed, and `joined` or `spectating` follows.
   */
  moved: [code: string];
  spawned: [actor: AnyActor<G>];
  /**
   * An actor is gone, or out of view. If it comes back, it is a new object with the same id. `ended` says that the game
   * despawned it; it is false for one that only goes away, as with the view, its owner, the map, the match or a
   * restore. It is also false for one that ends again within a second, after a correction has taken its predicted
   * end back.
   */
  despawned: [actor: AnyActor<G>, ended: boolean];
  playerJoined: [player: Player];
  playerLeft: [player: Player];
  mapLoaded: [name: string];
  /** The newest of its topic. An older one never follows it. */
  snapshot: [snapshot: Payload];
  block: [block: Payload];
  /**
   * The link is down. The world is kept; `resumed` or `disconnected` follows.
   *
   * That happens when a tab is frozen, too. The game's `on_disconnect` runs, and then `on_resume`, or after `resume_s`
   * `on_leave`. A browser that crashes says no goodbye, so its seat is held in the same way.
   */
  reconnecting: [];
  /**
   * The link is back, and no reliable call or message was lost. But if `restored`, the server has restarted from a
   * save: every actor and player goes and arrives anew, pending requests and uploads fail, and `joined` or `spectating`
   * follows. If the page was being moved, `moved` follows, with the losses of any move.
   *
   * Handlers, predicted code and held controls stay. Until `joined`, `client.player` is null and `send` throws. A call
   * on an actor from before the restart throws too. On a `MatchServer` the page returns to its own match, or ends with
   * `no_match` if that is not in the save.
   */
  resumed: [restored: boolean];
  /** The last event, unless the client joins again. */
  disconnected: [reason: Reason];
  /** After `rejoin`, or when the browser has brought the page back. Every actor and player has gone. */
  rejoining: [];
}

export interface Stats {
  /** "webtransport" or "websocket"; empty while there is no link. */
  transport: string;
  /** A page that joins through a relay stays on it. */
  path: "direct" | "relayed";
  rttMs: number;
  /** The share of this client's recent packets that were lost, from 0 to 1. */
  loss: number;
  bytesSent: number;
  bytesReceived: number;
  /**
   * How often the server has disagreed with a prediction.
   *
   * It counts those for the player's pawn. Everything that is predicted is replayed together when the server differs by
   * more than rounding.
   */
  corrections: number;
  /** How far ahead of the server this client predicts. */
  leadMs: number;
  /** How far behind the server it draws others. */
  delayMs: number;
}

/** Carries datagrams. The browser's own are built in; this is for tests and other runtimes. */
export interface Link {
  readonly transport: string;
  /** Whether it loses nothing. */
  readonly reliable: boolean;
  readonly relayed?: boolean;
  send(datagram: Uint8Array<ArrayBuffer>): void;
  /** `goodbye` has just been sent, and is for a link that drops what is queued when it closes. */
  close(goodbye?: Uint8Array): void;
}

export interface LinkEvents {
  opened(link: Link): void;
  received(datagram: Uint8Array): void;
  /** With `refused`, the client does not dial again. A `Reason` is what the player is told, should this be the end. */
  lost(why: string | Reason, refused?: boolean): void;
}

/** The fullest open public match that has these `settings`, or else a new one with them. */
export interface QuickMatch {
  settings?: Record<string, unknown>;
  /** Clients that give the same secret word wait until there are `partySize` of them, and get one match. */
  party?: string;
  partySize?: number;
}

/** A match of one's own. */
export interface NewMatch {
  /** It is in no list, and is joined only by its code. */
  private?: boolean;
  /** They are added to the server's, as `world.settings`. */
  settings?: Record<string, unknown>;
}

export interface Options {
  /**
   * The server, as `http(s)://`, `ws(s)://` or `wt://`, or a `relay://`. By default, the one that served the page.
   *
   * With a relay, the page dials the URL's `?ws=`, or else `ws://` on the relay's own port. A refusal is final until
   * the page has been let in. After that, it resumes through a restart of the relay.
   */
  url?: string;
  name?: string;
  /** Sent only by TLS, to this machine, or to a `url` that ends in `#key=any`. */
  token?: string;
  /** Plain data for the game's `on_login`. */
  options?: Record<string, unknown>;
  /**
   * The game's version that the page was written for. Without it, any will do. A server with another ends the session
   * with the cause `version` and words for the player, even if the page was open during a redeploy.
   */
  version?: string;
  /** On a `MatchServer`, give at most one of `quickMatch`, `newMatch` and `code`. With none, any quick match will do. */
  quickMatch?: QuickMatch | null;
  newMatch?: NewMatch | null;
  /**
   * A match's code or, with a relay, a host's, as the player typed it.
   *
   * Null asks for nothing. With a relay, the first 8 characters name the host, and any others one of its matches. An
   * unknown code ends the session with the cause `no_match`.
   */
  code?: string | null;
  /**
   * Only watch: the match with the `code`, or else the fullest public one.
   *
   * A spectator's calls, messages and uploads throw.
   */
  spectate?: boolean;
  /**
   * By default WebTransport is tried first, and WebSocket if that fails.
   *
   * That includes not opening within 2.5 s. A dropped link is dialled again over either.
   */
  transport?: "auto" | "webtransport" | "websocket";
  /** Runs before each join; its result is `world.map`. It may be async. */
  loadMap?(name: string, settings: Record<string, unknown>): unknown;
  /** The most state that the server should send. */
  netSpeedBytesS?: number;
  /** The game's `max_rewind_s`, if that is not 0.5. */
  maxRewindS?: number;
  /**
   * When the page goes, its seat is held for the server's `reload_s`; or if this is false, for its `resume_s`.
   *
   * A page cannot tell a reload from being closed, so raise `reload_s` for one that loads slowly. The seat's ticket
   * waits in the tab's `sessionStorage`. On a reload, the game's `on_disconnect` and `on_resume` run, with no
   * `on_login`. The Back button works like a reload within that time, and joins as a new player after it. If the page
   * does not come back, `on_leave` runs.
   */
  leaveWithPage?: boolean;
  /**
   * Told of an exception in one of the page's handlers, async or not. By default it is logged.
   *
   * The exception stops nothing else.
   */
  onError?(error: unknown): void;
  /** Returns seconds. A client with a clock of its own does nothing between calls of `update`. */
  clock?(): number;
  /** Opens a link, in place of `url`. */
  dial?(events: LinkEvents): void;
}

/** One tick of a pawn: Python's `simulate`. */
export type Step<A, Controls> = (actor: A, controls: Readonly<Controls>, dt: number, replaying: boolean) => void;

/**
 * A class's predicted code. Each function must do to the `predicted` fields what its namesake does in Python.
 *
 * - Leave out what Python has under `if self.world.is_server`.
 * - As in Python, an RPC does nothing, and neither does a write to a field that this client does not predict.
 * - Bounds with `clamp=True` apply when the function returns, and not at each write.
 * - If a function throws, its writes are undone.
 * - With `forward_controls`, `simulate` also runs for other players' pawns.
 *
 * The client always uses the defaults of `correction_s`, `max_extrapolation_s` and `lead`.
 */
export interface Predicted<A, Controls> {
  simulate?: Step<A, Controls>;
  step?: (actor: A, dt: number, replaying: boolean) => void;
  /** The class's `predicted_by`, if it has one and predicted code spawns it. Of other actors, the server tells. */
  predictedBy?: PredictedBy;
}

export interface Timing {
  /**
   * Wait until the picture has reached the event. By default a handler runs on arrival, which is earlier.
   *
   * For a predicted actor, `onChange`, `spawned` and `despawned` then follow the prediction. In a drawn `onChange`, the
   * field reads as that change left it, even if a newer value has arrived.
   */
  drawn?: boolean;
}

/** What `connect` takes. If the game's declarations have a version, the options must state it. */
export type Arguments<G extends Game, Given> = G extends { version: string }
  ? [options: Given & Pick<G, "version">]
  : [options?: Given];

/** Every `on...` method returns a function that removes the handler. `Me` includes null if it may be a spectator. */
export interface Client<G extends Game = AnyGame, Me extends Player | null = Player> {
  readonly world: World<G>;
  /** Null until joined, and for a spectator. */
  readonly player: Player | null;
  /**
   * Settles at the first join; for a spectator with null, once the match has arrived. It fails with `Refused` if the
   * game says no, and `TickwireError` otherwise. After `rejoin` it is a new promise.
   */
  readonly joined: Promise<Me>;
  /** What friends type to join it, through a relay or on a `MatchServer`. Null until it has a seat. */
  readonly code: string | null;
  /** Whether it is a spectator, and the match has arrived in its `world`. */
  readonly spectating: boolean;
  /** Null until the session has ended. */
  readonly reason: Reason | null;
  readonly stats: Stats;
  /** The server's clock, in seconds since it started. On a `MatchServer`, each match has its own. */
  readonly serverTimeS: number;
  /**
   * What the player is doing. Fields that are left out take their defaults.
   *
   * They hold until they are set again, except for presses.
   */
  controls: Partial<G["controls"][keyof G["controls"]]> | null;
  /** Switch these off to see what they are worth. */
  predicting: boolean;
  interpolating: boolean;
  /** Call it at the start of each frame. While a page does not, as in a hidden tab, the client updates itself. */
  update(): void;
  on<Event extends keyof Events<G>>(event: Event, handler: (...values: Events<G>[Event]) => void): () => void;
  on(event: "spawned", handler: (actor: AnyActor<G>) => void, timing: Timing): () => void;
  on(event: "despawned", handler: (actor: AnyActor<G>, ended: boolean) => void, timing: Timing): () => void;
  /** Runs after the whole update is applied, but not for the values that an actor arrives with. */
  onChange<Class extends Name<G["actors"]>, Field extends Name<Omit<ActorOf<G, Class>, keyof Actor>>>(
    name: Class,
    field: Field,
    handler: (actor: ActorOf<G, Class>, old: ActorOf<G, Class>[Field]) => void,
    timing?: Timing,
  ): () => void;
  /** Handles an `rpc.owner` or `rpc.multicast` method. */
  onCall<Class extends Name<G["calls"]>, Method extends Name<G["calls"][Class]>>(
    name: Class,
    method: Method,
    handler: (actor: ActorOf<G, Class>, ...values: Extract<G["calls"][Class][Method], unknown[]>) => void,
    timing?: Timing,
  ): () => void;
  onMessage<Message extends Name<G["messages"]>>(
    name: Message,
    handler: (message: G["messages"][Message]) => void,
    timing?: Timing,
  ): () => void;
  /** Fields that are left out take their defaults. */
  send<Message extends Name<G["messages"]>>(
    name: Message,
    fields?: Partial<G["messages"][Message]>,
    options?: { reliable?: boolean },
  ): void;
  /**
   * Predict a class and its subclasses wherever the server says so. One with neither method takes no functions.
   *
   * A lone function is a `simulate`. An actor whose class was not given here is interpolated, and controls are still
   * sent. But the server does not rewind what it takes the client to predict, so a shot at that actor's picture can
   * miss. The console says so once for each class.
   */
  predict<Class extends Name<G["controls"]>>(
    name: Class,
    code: Step<ActorOf<G, Class>, G["controls"][Class]> | Predicted<ActorOf<G, Class>, G["controls"][Class]>,
  ): void;
  predict<Class extends Name<G["actors"]>>(
    name: Class,
    code?: Predicted<ActorOf<G, Class>, never> & { simulate?: never },
  ): void;
  /**
   * Send a large payload to the server's `on_upload`. The result is the server's id for it; it fails with `Refused`.
   *
   * Uploads, snapshots and blocks share the page's one link, with no second socket.
   */
  upload(data: Uint8Array, topic?: string): Promise<number>;
  /**
   * Once the session has ended, start another with the same options, handlers and predicted code. Until then it does
   * nothing. It returns `joined`.
   *
   * The controls stay too. The old actors despawn, and `rejoining` and `joined` follow. A page that made its match with
   * `newMatch` returns to it, if it still runs.
   */
  rejoin(): Promise<Me>;
  /** Deliver what is queued, and leave. Closing twice is safe. */
  close(reason?: string): void;
}
