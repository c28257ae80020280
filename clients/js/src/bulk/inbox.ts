import { ProtocolError } from "../errors";
import { checkSize } from "../protocol/channel";
import type { Session } from "../session/session";
import { pack } from "../wire/msgpack";
import { type Chunk, inflate, Kind, type Label, NOTES, Tag } from "./wire";

const REPORT_S = 0.25;
const EXPIRE_S = 30;
const REMEMBERED = 4096;

interface Assembly {
  label: Label;
  data: Uint8Array;
  bitmap: Uint8Array;
  missing: number;
  inflating: number;
  progressAt: number;
  reportedAt: number;
}

/** Puts snapshots and blocks together. Inflation is asynchronous; its results are handed out in `update`. */
export class Inbox {
  readonly #assemblies = new Map<number, Assembly>();
  readonly #finished = new Set<number>();
  readonly #newestSnapshots = new Map<string, number>();
  #inflated: Promise<void> = Promise.resolve();
  #corrupt = false;

  constructor(
    readonly session: Session,
    readonly chunkBytes: number,
  ) {}

  add([label, index, packed]: Chunk): void {
    const assembly = this.#assemblies.get(label[1]) ?? this.#begin(label);
    if (!assembly || assembly.bitmap[index >> 3] & (1 << (index & 7))) return;
    const target = assembly.data.subarray(index * this.chunkBytes, (index + 1) * this.chunkBytes);
    if (!(index >= 0 && target.length)) throw new ProtocolError("sent a chunk beyond the end of its payload");
    assembly.bitmap[index >> 3] |= 1 << (index & 7);
    assembly.missing--;
    assembly.inflating++;
    assembly.progressAt = this.session.now;
    this.#inflated = this.#inflated.then(async () => {
      try {
        await inflate(packed, target);
        assembly.inflating--;
      } catch {
        this.#corrupt = true;
      }
    });
  }

  #begin(label: Label): Assembly | undefined {
    const [kind, id, topic, , sizeBytes] = label;
    if (kind !== Kind.SNAPSHOT && kind !== Kind.BLOCK) throw new ProtocolError(`sent a payload of the kind ${kind}`);
    checkSize(sizeBytes, this.session.limits, "reliable_to_client_bytes", ProtocolError);
    if (this.#finished.has(id)) return undefined;
    if (kind === Kind.SNAPSHOT) {
      const newest = this.#newestSnapshots.get(topic) ?? id;
      if (id < newest) return undefined;
      this.#assemblies.delete(newest);
      this.#newestSnapshots.set(topic, id);
    }
    const [missing, now] = [Math.ceil(sizeBytes / this.chunkBytes), this.session.now];
    const [data, bitmap] = [new Uint8Array(sizeBytes), new Uint8Array(Math.ceil(missing / 8))];
    this.#assemblies.set(id, { label, data, bitmap, missing, inflating: 0, progressAt: now, reportedAt: now });
    return this.#assemblies.get(id);
  }

  update(): void {
    if (this.#corrupt) throw new ProtocolError("sent a chunk that does not inflate to its declared size");
    const now = this.session.now;
    for (const [id, assembly] of this.#assemblies) {
      if (!assembly.missing) {
        if (!assembly.inflating) this.#finish(assembly);
      } else if (now - assembly.progressAt >= EXPIRE_S) {
        this.#assemblies.delete(id);
        this.#tell(Tag.PROGRESS, id, new Uint8Array());
      } else if (assembly.progressAt > assembly.reportedAt && now - assembly.reportedAt >= REPORT_S) {
        assembly.reportedAt = now;
        this.#tell(Tag.PROGRESS, id, assembly.bitmap);
      }
    }
  }

  /** Drops what has come of a payload, and ignores what is still on its way. */
  forget(id: number): void {
    this.#assemblies.delete(id);
    this.#finished.add(id);
    if (this.#finished.size > REMEMBERED) this.#finished.delete(this.#finished.values().next().value as number);
  }

  #finish({ label: [kind, id, topic], data }: Assembly): void {
    this.forget(id);
    this.#tell(Tag.DONE, id, id);
    this.session.handlers.emit(kind === Kind.SNAPSHOT ? "snapshot" : "block", { id, topic, data });
  }

  #tell(...note: unknown[]): void {
    this.session.channel(NOTES).send(pack(note));
  }
}
