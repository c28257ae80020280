import type { Track } from "./track";

const KEEP_S = 1;
/** After that, it gives up one tick in so many. */
const EASE_TICKS = 4;

/**
 * Predicted spawns that the server made some ticks later than this client did, as when an input came late. Putting one
 * back by those ticks would draw a part of its life twice, perhaps its end, so it stays that far ahead. One that lives on
 * gives the lead up little by little, since it must meet other predicted actors at the same moment as on the server.
 */
export class Lateness {
  /** The ticks that each is ahead, and the tick by which it is no longer. */
  readonly #leads = new WeakMap<Track, { ticks: number; until: number }>();

  constructor(readonly tickS: number) {}

  add(track: Track, ticks: number): void {
    if (ticks <= 0 || !track.code.step || track.entity.layout.controls) return;
    this.#leads.set(track, { ticks, until: track.last + Math.ceil(KEEP_S / this.tickS) + EASE_TICKS * ticks });
  }

  of(track: Track): number {
    return this.#leads.get(track)?.ticks ?? 0;
  }

  /** Before a comparison. One that has ended keeps its lead, or it would come back for its last ticks. */
  ease(track: Track, now: number, isPaused: boolean): void {
    const lead = this.#leads.get(track);
    if (!lead || !track.entity.alive) return;
    lead.ticks = isPaused ? 0 : Math.min(lead.ticks, Math.floor(Math.max(lead.until - now, 0) / EASE_TICKS));
  }
}
