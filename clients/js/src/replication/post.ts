import { FieldError, LimitError, Refused, RequestFailed, UsageError } from "../errors";
import type { Directory } from "../schema/kind";
import type { Session } from "../session/session";
import { Writer } from "../wire/bytes";
import { pack } from "../wire/msgpack";
import type { Call, Catalog } from "./layout";

/** The first byte of a message. */
export const Letter = {
  SPAWN: 0,
  DESPAWN: 1,
  UPDATE: 2,
  CALL: 3,
  MESSAGE: 4,
  REPLY: 5,
  PLAYERS_CAME: 6,
  PLAYERS_LEFT: 7,
  JOINED: 8,
  PLAYERS_STATUS: 9,
  BEAT: 10,
  AT: 11,
  VANISH: 12,
} as const;

const Outcome = { ANSWERED: 0, REFUSED: 1 } as const;
const BURST_S = 5;

interface Pending {
  call: Call;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The client's calls and messages, and the replies that it waits for. */
export class Post {
  /** Whether anything has been sent since this was last cleared. */
  sent = false;
  readonly #pending = new Map<number, Pending>();
  #requests = 0;
  /** Why the server that it wrote to is gone. */
  #ended: string | null = null;
  /** The server closes a client that calls too often, so the page is told first. */
  #tokens = Infinity;
  #filledAt = 0;

  constructor(
    readonly catalog: Catalog,
    readonly session: Session,
  ) {}

  message(name: string, fields: unknown, reliable: boolean): void {
    const kind = this.catalog.message(name);
    const wire = kind.toWire(kind.check(fields, [0, this.session.limits.nesting]));
    this.#send(Letter.MESSAGE, [0, this.catalog.messages.indexOf(kind), wire], reliable);
  }

  call(actorId: number, call: Call, values: unknown[]): Promise<unknown> | undefined {
    const { parameters } = call;
    if (values.length > parameters.fields.length) {
      throw new FieldError(`${parameters.name} takes ${parameters.fields.length} arguments, not ${values.length}`);
    }
    const missing = parameters.fields.find((_, at) => at < call.required && values[at] === undefined);
    if (missing) throw new FieldError(`${parameters.name} needs the argument ${missing.name}`);
    const named = Object.fromEntries(values.map((value, at) => [parameters.fields[at].name, value]));
    const request = call.route === "request" ? ++this.#requests : 0;
    // Each argument is a value of its own, so the struct around them is not a level.
    const wire = parameters.toWire(parameters.check(named, [-1, this.session.limits.nesting]));
    this.#send(Letter.CALL, [0, actorId, call.number, wire, request], call.reliable);
    return request
      ? new Promise((resolve, reject) => this.#pending.set(request, { call, resolve, reject }))
      : undefined;
  }

  #send(letter: number, body: unknown[], reliable: boolean): void {
    const { session } = this;
    if (session.reason) throw new UsageError(`the client is not connected: ${session.reason.text}`);
    if (session.wish.spectate) throw new UsageError("a spectator sends no calls or messages");
    if (this.#ended) throw new UsageError(`this actor is gone, since ${this.#ended}; get it from the world again`);
    const rate = session.limits.calls_per_s;
    this.#tokens = Math.min(this.#tokens + (session.now - this.#filledAt) * rate, rate * BURST_S);
    this.#filledAt = session.now;
    if (this.#tokens < 1)
      throw new LimitError(`${rate * BURST_S} calls in a burst is over the limit calls_per_s=${rate}`);
    if (!reliable && !session.connected) return;
    session.channel(reliable ? "stream" : "events").send(pack(body, new Writer().byte(letter)));
    this.#tokens--;
    this.sent = true;
  }

  settle(request: number, outcome: number, value: unknown, directory: Directory): void {
    const pending = this.#pending.get(request);
    if (outcome === Outcome.ANSWERED) pending?.resolve(pending.call.result?.fromWire(value, directory));
    else pending?.reject(new (outcome === Outcome.REFUSED ? Refused : RequestFailed)(String(value)));
    this.#pending.delete(request);
  }

  end(why: string): void {
    this.#ended = why;
    for (const { reject } of this.#pending.values()) reject(new RequestFailed(why));
    this.#pending.clear();
  }
}
