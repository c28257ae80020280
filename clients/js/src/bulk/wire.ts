/** The bulk channel's notes and chunks. A browser has no TCP, so both take the main link. */

import type { Bytes } from "../wire/bytes";

export const NOTES = "bulk";
export const CHUNKS = "bulk.chunks";
export const Tag = { HELLO: 0, OFFER: 1, NO_SOCKET: 2, PROGRESS: 3, DONE: 4, CANCEL: 5 };
export const Kind = { SNAPSHOT: 1, BLOCK: 2, UPLOAD: 3 };

export type Label = [kind: number, id: number, topic: string, playerId: number, sizeBytes: number];
export type Chunk = [label: Label, index: number, packed: Bytes];

export async function deflate(data: Bytes): Promise<Uint8Array> {
  const stream = new Blob([data]).stream().pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Fills `target` exactly, and stops as soon as there would be more. */
export async function inflate(packed: Bytes, target: Uint8Array): Promise<void> {
  const reader = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  let filled = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    target.set(piece.value, filled);
    filled += piece.value.length;
  }
  if (filled < target.length) throw new RangeError("too few bytes");
}
