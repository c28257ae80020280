import type { Track } from "./prediction/track";
import type { Channel } from "./protocol/channel";
import type { Session } from "./session/session";
import { pack } from "./wire/msgpack";

const INTERVAL_S = 0.5;
const MAX_ROWS = 32;
const MAX_COUNT = 0xffff;

type Row = [layout: number, part: number, isOwn: boolean, actorId: number, count: number];

/** Tells a server's inspector which fields were corrected. A server without one has no such channel. */
export class Reporter {
  readonly #untold = new Map<string, Row>();
  #toldAt = -Infinity;

  constructor(
    readonly session: Session,
    readonly channel: Channel,
  ) {}

  /** Before the track takes the server's word for that tick. */
  note(track: Track, tick: number): void {
    const { id, layout, isDriven } = track.entity;
    const hasPredicted = track.first < track.last && track.agrees(tick, []);
    for (const field of id > 0 && hasPredicted ? layout.predicted : []) {
      if (track.agrees(tick, [field])) continue;
      const key = `${layout.number} ${field.number} ${isDriven}`;
      const count = Math.min((this.#untold.get(key)?.[4] ?? 0) + 1, MAX_COUNT);
      this.#untold.set(key, [layout.number, field.number, isDriven, id, count]);
    }
  }

  /** One at a time, so that they cannot pile up behind a bad link. */
  send(): void {
    const { connected, now } = this.session;
    if (!(this.#untold.size && connected && this.channel.flushed) || now < this.#toldAt + INTERVAL_S) return;
    const told = [...this.#untold].slice(0, MAX_ROWS);
    for (const [key] of told) this.#untold.delete(key);
    this.channel.send(pack([false, told.map(([, row]) => row)]));
    this.#toldAt = now;
  }
}
