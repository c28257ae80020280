import type { Fields } from "../schema/containers";
import { same } from "../schema/kind";
import type { Track } from "./track";

/**
 * The drawn changes of predicted fields that the server has yet to speak for. A pause takes them back, and its end makes
 * them again. Neither is news to the page.
 */
export class Unconfirmed {
  /** The tick of each change, and the fields before it. */
  readonly #changes = new WeakMap<Track, { tick: number; old: Fields }[]>();

  /** The fields to tell the page of, which was last told `old`. */
  toTell(track: Track, old: Fields, isPaused: boolean): Fields {
    const changes = this.#changes.get(track) ?? [];
    if (!isPaused) {
      const left = changes.filter(({ tick }) => tick > track.base);
      this.#changes.set(track, old === track.fields ? left : [...left, { tick: track.last, old }]);
      return track.fields;
    }
    const fields = { ...track.fields };
    for (const name of Object.keys(fields)) {
      if (changes.some((change) => same(change.old[name], fields[name]))) fields[name] = old[name];
    }
    return fields;
  }
}
