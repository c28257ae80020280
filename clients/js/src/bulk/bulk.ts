import type { Session } from "../session/session";
import { pack, unpack } from "../wire/msgpack";
import { Inbox } from "./inbox";
import { Outbox } from "./outbox";
import { CHUNKS, type Chunk, NOTES, Tag } from "./wire";

/** Snapshots, blocks and uploads, in a game that declares `Bulk()`. */
export class Bulk {
  readonly outbox: Outbox;
  readonly #inbox: Inbox;

  constructor(session: Session, chunkBytes: number) {
    this.#inbox = new Inbox(session, chunkBytes);
    this.outbox = new Outbox(session, chunkBytes);
    session.routes.set(CHUNKS, (data) => {
      if (data.length) this.#inbox.add(unpack(data) as Chunk); // An empty one says that the server is closing.
    });
    session.routes.set(NOTES, (data) => {
      const [tag, id, knownAs] = unpack(data) as [number, number, number | null];
      if (tag === Tag.DONE) this.outbox.onDone(id, knownAs);
      if (tag === Tag.CANCEL) this.#inbox.forget(id);
      if (tag !== Tag.OFFER) return;
      // Large messages stay on their own channels, since there is no socket to move them to.
      session.channel(NOTES).send(pack([Tag.HELLO, false]));
      session.channel(NOTES).send(pack([Tag.NO_SOCKET]));
    });
  }

  update(): void {
    this.#inbox.update();
    this.outbox.update();
  }
}
