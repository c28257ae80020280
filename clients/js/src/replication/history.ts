/** The last few states of one actor, and the records that add to them. */

import { ProtocolError } from "../errors";
import { ListKind } from "../schema/containers";
import type { BitReader } from "../wire/bits";
import { unpack } from "../wire/msgpack";
import type { Word } from "../wire/words";
import type { Layout } from "./layout";
import type { Losses } from "./losses";

export interface Version {
  readonly tick: number;
  /** The last tick at which it is known to have still held. */
  heldUntil: number;
  readonly words: Word[];
  /** Wire forms; undefined for a field that this client is not sent. */
  readonly objects: unknown[];
  /** By part: whether this client is not sent it. */
  readonly hidden: boolean[];
}

export type Link = ReturnType<typeof linkOf>;

/** The first word of every version. */
export function linkOf({ words }: Pick<Version, "words">) {
  const link = Number(words[0]);
  const low = link % 2 ** 20;
  return {
    possessed: (low & 1) === 1,
    interval: ((low >> 1) & 0x7ff) + 1,
    teleports: low >> 12,
    ownerId: (link - low) / 2 ** 20,
  };
}

export class History {
  /** Oldest first. */
  readonly versions: Version[] = [];

  constructor(
    readonly depth: number,
    readonly losses?: Losses,
  ) {}

  get newest(): Version {
    return this.versions[this.versions.length - 1];
  }

  /** The position of the newest version at or before `tick`, or -1. */
  find(tick: number): number {
    let at = this.versions.length - 1;
    while (at >= 0 && this.versions[at].tick > tick) at--;
    return at;
  }

  madeAt(tick: number): Version | undefined {
    const version = this.versions[this.find(tick)];
    return version?.tick === tick ? version : undefined;
  }

  /** If it has this version, note that it still held at `tick`. */
  confirm(madeAt: number, tick: number): boolean {
    const version = this.madeAt(madeAt);
    if (version) version.heldUntil = Math.max(version.heldUntil, tick);
    return version !== undefined;
  }

  /** A stale version is stored too: the server will take its ack to mean that it can be a baseline. */
  store(version: Version): void {
    const after = this.find(version.tick);
    if (after < 0 && this.versions.length) return;
    this.versions.splice(after + 1, 0, version);
    if (this.versions.length > this.depth) this.versions.shift();
  }
}

/** Read one record; with no history, only to get past it. False if the version that it names is missing. */
export function readRecord(reader: BitReader, tick: number, layout: Layout, history?: History): boolean {
  const whole = reader.flag();
  const isRest = whole && !reader.flag();
  const madeAt = tick - reader.count() + 1;
  if (isRest) return history?.confirm(madeAt, tick) ?? true;
  const baseTick = whole ? Infinity : madeAt - reader.count();
  const base = whole ? history?.newest : history?.madeAt(baseTick);
  const mask = whole ? null : layout.parts.map(() => reader.flag());
  const usable = history !== undefined && (whole || base !== undefined);
  const version: Version = { tick: madeAt, heldUntil: tick, words: [], objects: [], hidden: [] };
  layout.parts.forEach(({ first, size }, number) => {
    const present = mask ? mask[number] : reader.flag();
    // What a present part is a difference from, or what an absent one keeps.
    const old = (present ? !whole : !whole || reader.flag()) ? base : undefined;
    version.hidden[number] = !present && (old?.hidden[number] ?? true);
    for (let word = first; word < first + size; word++) {
      version.words[word] = present ? reader.word(old?.words[word] ?? 0) : (old?.words ?? layout.defaults)[word];
    }
    if (size) return;
    const data = present ? reader.bytes() : null;
    version.objects[first] =
      data && usable ? readObject(layout, first, old?.objects[first], data) : old?.objects[first];
  });
  if (!history || history.confirm(madeAt, tick)) return true;
  if (usable) history.store(version);
  return usable;
}

function readObject(layout: Layout, place: number, old: unknown, data: Uint8Array): unknown {
  const kind = layout.fields.find(({ first, size }) => !size && first === place)?.kind;
  return kind instanceof ListKind ? applyEdits((old ?? []) as unknown[], unpack(data)) : unpack(data);
}

/** Each edit is a run to copy from the baseline, `[start, count]`, or new items, `[[item, ...]]`. */
export function applyEdits(old: readonly unknown[], edits: unknown): unknown[] {
  return (edits as ([number, number] | [unknown[]])[]).flatMap(([start, count = 0]) => {
    if (Array.isArray(start)) return start;
    if (!(start >= 0 && count >= 0 && start + count <= old.length)) throw new ProtocolError("sent a malformed edit");
    return old.slice(start, start + count);
  });
}
