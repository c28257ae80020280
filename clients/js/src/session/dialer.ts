import type { Link, LinkEvents, Reason } from "../api";
import type { Mailroom } from "../protocol/channel";
import { Connection } from "../protocol/connection";
import { acceptedId, initDatagram } from "../protocol/handshake";
import type { Bytes } from "../wire/bytes";

export const REDIAL_S = 0.5;
const RETRY_S = 0.2;
const HANDSHAKE_S = 4;
const MAX_WAITING = 8192;
const HOST_SILENT: Reason = { text: "the host does not answer; it may have gone", cause: "timeout" };

/** What one dial has led to so far. A link that was given up may still report, and nobody looks. */
class Attempt {
  readonly nonce = crypto.getRandomValues(new Uint8Array(32));
  link: Link | null = null;
  waiting: Uint8Array[] = [];
  fault: string | Reason | null = null;
  refused = false;
  abandoned = false;
  openedAt = Infinity;
  initAt = -Infinity;
}

/** The client's link: it dials, shakes hands, carries one connection, and can start over. */
export class Dialer {
  connection: Connection | null = null;
  /** Why the last link failed. */
  fault: string | Reason = "";
  refused = false;
  bytesSent = 0;
  bytesReceived = 0;
  #attempt: Attempt | null = null;
  #dialAt = -Infinity;

  /** `hello` is the first message of each connection. `wake` is called when the link has news. */
  constructor(
    readonly dial: (events: LinkEvents) => void,
    readonly mailroom: Mailroom,
    readonly hello: Uint8Array,
    readonly wake: () => void,
  ) {}

  get transport(): string {
    return this.#attempt?.link?.transport ?? "";
  }

  get isRelayed(): boolean {
    return this.#attempt?.link?.relayed ?? false;
  }

  #begin(): Attempt {
    const attempt = new Attempt();
    this.dial({
      opened: (link) => {
        if (attempt.abandoned) return link.close();
        attempt.link = link;
        this.wake();
      },
      received: (datagram) => {
        if (attempt.waiting.length < MAX_WAITING) attempt.waiting.push(datagram);
        this.wake();
      },
      lost: (fault, refused = false) => {
        Object.assign(attempt, { fault, refused });
        this.wake();
      },
    });
    return attempt;
  }

  /** Read what is waiting. `after` runs after each datagram of a connection, and once when that is new. */
  receive(now: number, after: (connection: Connection) => void): void {
    if (!this.#attempt && now >= this.#dialAt) this.#attempt = this.#begin();
    const attempt = this.#attempt;
    if (!attempt) return;
    if (attempt.link) attempt.openedAt = Math.min(attempt.openedAt, now);
    for (const datagram of attempt.waiting.splice(0)) {
      this.bytesReceived += datagram.length;
      const id = this.connection ? null : acceptedId(datagram, attempt.nonce);
      if (id) this.connection = new Connection(id, this.mailroom, attempt.link?.reliable ?? false, now);
      else this.connection?.handle(datagram, now);
      if (id) this.fault = "";
      if (this.connection) after(this.connection);
      if (attempt.abandoned) return;
    }
    if (!this.connection && now - attempt.openedAt > HANDSHAKE_S) {
      attempt.fault ??= this.isRelayed ? HOST_SILENT : "the link opened, but was silent";
    }
    if (attempt.fault === null) return;
    this.fault = attempt.fault;
    this.refused = attempt.refused;
    if (this.connection) this.connection.reason ??= { text: "the link was lost", cause: "timeout" };
    else this.startOver(now + REDIAL_S);
  }

  poll(now: number): void {
    const attempt = this.#attempt;
    if (this.connection) {
      this.send(this.connection.poll(now));
    } else if (attempt?.link && now - attempt.initAt >= RETRY_S) {
      attempt.initAt = now;
      this.send([initDatagram(attempt.nonce, this.hello)]);
    }
  }

  send(datagrams: Bytes[]): void {
    for (const datagram of datagrams) {
      this.bytesSent += datagram.length;
      this.#attempt?.link?.send(datagram);
    }
  }

  /** Drop the link, and dial again at that time. */
  startOver(at: number, goodbye?: Bytes): void {
    if (this.#attempt) this.#attempt.abandoned = true;
    this.#attempt?.link?.close(goodbye);
    this.connection?.recovery.giveUp();
    this.#attempt = this.connection = null;
    this.#dialAt = at;
  }
}
