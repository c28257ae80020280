import type { Layout } from "../replication/layout";
import { sha256 } from "../wire/sha256";
import type { Track } from "./track";

export const Phase = { SIMULATE: 0, STEP: 1 } as const;
const Purpose = { ROLL: 0, OFFSPRING: 1 } as const;

/** The top 53 bits of what docs/protocol.md calls the digest. */
function digest(numbers: number[]): number {
  const message = new DataView(new ArrayBuffer(8 * numbers.length));
  for (const [at, number] of numbers.entries()) message.setBigInt64(8 * at, BigInt(number), true);
  return Number(sha256(new Uint8Array(message.buffer)).getBigUint64(0, true) >> 11n);
}

/** Never 0, which stands for an actor that nobody predicts. */
export const seedFrom = (...numbers: number[]): number => digest(numbers) || 1;

/** One run of one actor's `simulate` or `step`, with the rolls that the server has in the same call. */
export class PredictedCall {
  #rolls = 0;
  #offspring?: Map<Layout, number>;

  constructor(
    readonly track: Track,
    readonly tick: number,
    readonly worldTick: number,
    readonly phase: number,
  ) {}

  get #key(): number[] {
    return [this.track.entity.seed, this.worldTick, this.phase];
  }

  random(): number {
    return this.track.entity.seed ? digest([...this.#key, Purpose.ROLL, ++this.#rolls]) / 2 ** 53 : Math.random();
  }

  /** What a new actor's seed is made from, so that it has the server's rolls before it has an id. */
  legacy(layout: Layout): number {
    this.#offspring ??= new Map();
    const count = (this.#offspring.get(layout) ?? 0) + 1;
    this.#offspring.set(layout, count);
    return seedFrom(...this.#key, Purpose.OFFSPRING, layout.number, count);
  }
}
