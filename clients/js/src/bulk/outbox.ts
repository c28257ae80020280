import { LimitError, Refused, TickwireError, UsageError } from "../errors";
import { checkSize } from "../protocol/channel";
import type { Session } from "../session/session";
import type { Bytes } from "../wire/bytes";
import { pack } from "../wire/msgpack";
import { CHUNKS, deflate, Kind, type Label } from "./wire";

const MAX_TOPIC_LENGTH = 32;
const MAX_UPLOADS = 1024;
const WINDOW_BYTES = 128 * 1024;
const RETRY_S = 5;

interface Upload {
  /** Encoded. Empty until all are compressed. */
  chunks: Bytes[];
  cursor: number;
  resolve(id: number): void;
  reject(error: unknown): void;
}

/** Uploads that the server has not confirmed. They go one at a time, a few chunks a round trip. */
export class Outbox {
  readonly #pending = new Map<number, Upload>();
  #lastId = 0;
  #sentAt = 0;

  constructor(
    readonly session: Session,
    readonly chunkBytes: number,
  ) {}

  add(data: Uint8Array, topic: string): Promise<number> {
    if (!(data instanceof Uint8Array) || !data.length) throw new UsageError("an upload is a Uint8Array, and not empty");
    if (typeof topic !== "string" || topic.length > MAX_TOPIC_LENGTH) {
      throw new UsageError(`a topic is a string of at most ${MAX_TOPIC_LENGTH} characters`);
    }
    checkSize(data.length, this.session.limits, "reliable_to_server_bytes");
    if (this.#pending.size >= MAX_UPLOADS)
      throw new LimitError(`${MAX_UPLOADS} uploads are waiting, which is the limit`);
    const label: Label = [Kind.UPLOAD, ++this.#lastId, topic, 0, data.length];
    return new Promise((resolve, reject) => {
      const upload: Upload = { chunks: [], cursor: 0, resolve, reject };
      this.#pending.set(label[1], upload);
      this.#compress(label, new Uint8Array(data)).then(
        (chunks) => Object.assign(upload, { chunks }),
        (error) => this.#pending.delete(label[1]) && reject(error),
      );
    });
  }

  async #compress(label: Label, data: Bytes): Promise<Bytes[]> {
    const chunks: Bytes[] = [];
    for (let start = 0; start < data.length; start += this.chunkBytes) {
      const chunk = pack([label, chunks.length, await deflate(data.subarray(start, start + this.chunkBytes))]);
      checkSize(chunk.length, this.session.limits, "reliable_to_server_bytes");
      chunks.push(chunk);
    }
    return chunks;
  }

  update(): void {
    const [upload] = this.#pending.values();
    const channel = this.session.channel(CHUNKS);
    if (!upload || !channel.flushed) return;
    // The server drops chunks that it has no room for, and ignores those that it has.
    if (upload.cursor === upload.chunks.length && this.session.now - this.#sentAt >= RETRY_S) upload.cursor = 0;
    for (let bytes = 0; bytes < WINDOW_BYTES && upload.cursor < upload.chunks.length; upload.cursor++) {
      channel.send(upload.chunks[upload.cursor]);
      bytes += upload.chunks[upload.cursor].length;
      this.#sentAt = this.session.now;
    }
  }

  onDone(id: number, knownAs: number | null): void {
    if (knownAs === null) this.#pending.get(id)?.reject(new Refused("the server refused the upload"));
    else this.#pending.get(id)?.resolve(knownAs);
    this.#pending.delete(id);
  }

  failAll(why: string): void {
    for (const upload of this.#pending.values()) upload.reject(new TickwireError(why));
    this.#pending.clear();
  }
}
