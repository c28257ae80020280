/** The loss figure counts what never arrived, and not what was late. */

import { equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { Acks } from "../src/protocol/acks";
import { Recovery } from "../src/protocol/recovery";
import { Reader, Writer } from "../src/wire/bytes";

const FRAME_S = 1 / 30;

/** Sends a packet in each frame. `delayOf` says how many frames its round trip takes. */
function shownLoss(delayOf: (frame: number) => number): number {
  const [recovery, acks] = [new Recovery(false), new Acks()];
  const arrivals = new Map<number, number[]>();
  for (let frame = 0; frame < 900; frame++) {
    const now = frame * FRAME_S;
    if (arrivals.has(frame)) {
      for (const sequence of arrivals.get(frame) ?? []) acks.accept(sequence, true, now);
      const ack = new Writer();
      acks.write(ack, 1000, now);
      recovery.readAck(new Reader(ack.finish().subarray(1)), now);
    }
    recovery.detectLosses(now);
    recovery.probeDue(now);
    recovery.sent(recovery.nextSequence++, { at: now, sizeBytes: 50, receipts: [] });
    const arrival = frame + delayOf(frame);
    arrivals.set(arrival, [...(arrivals.get(arrival) ?? []), frame]);
  }
  return recovery.loss;
}

test("stalls and reordering lose nothing", () => {
  const stalling = (frame: number) => Math.max(40 - (frame % 90), 2);
  const reordering = (frame: number) => (frame % 7 ? 2 : 12);
  equal(shownLoss(stalling), 0);
  equal(shownLoss(reordering), 0);
});

test("real loss is shown", () => {
  const loss = shownLoss((frame) => (frame % 10 ? 2 : Number.POSITIVE_INFINITY));
  ok(Math.abs(loss - 0.1) < 0.03, `${loss}`);
});
