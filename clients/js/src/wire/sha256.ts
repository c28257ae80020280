/** SHA-256, after FIPS 180-4. The browser's own is asynchronous, and a roll cannot wait. */

const PRIMES: number[] = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

/** The first 32 bits after the point. A double has 18 more, which leaves room for any engine's rounding. */
const fraction = (root: number) => ((root % 1) * 2 ** 32) | 0;
const INITIAL = PRIMES.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
const ROUNDS = PRIMES.map((prime) => fraction(Math.cbrt(prime)));

const rotated = (word: number, bits: number) => (word >>> bits) | (word << (32 - bits));

export function sha256(message: Uint8Array): DataView {
  const bytes = new Uint8Array(64 * Math.ceil((message.length + 9) / 64));
  const blocks = new DataView(bytes.buffer);
  bytes.set(message);
  bytes[message.length] = 0x80;
  blocks.setUint32(bytes.length - 4, 8 * message.length);
  let state = INITIAL;
  for (let start = 0; start < bytes.length; start += 64) state = compressed(state, blocks, start);
  for (const [at, word] of state.entries()) blocks.setInt32(4 * at, word);
  return new DataView(bytes.buffer, 0, 32);
}

function compressed(state: number[], blocks: DataView, start: number): number[] {
  const w = new Int32Array(64);
  let [a, b, c, d, e, f, g, h] = state;
  for (let t = 0; t < 64; t++) {
    if (t < 16) {
      w[t] = blocks.getInt32(start + 4 * t);
    } else {
      const [x, y] = [w[t - 15], w[t - 2]];
      const mixed = (rotated(x, 7) ^ rotated(x, 18) ^ (x >>> 3)) + (rotated(y, 17) ^ rotated(y, 19) ^ (y >>> 10));
      w[t] = w[t - 16] + w[t - 7] + mixed;
    }
    const first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[t] + w[t];
    const second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [h, g, f, e, d, c, b, a] = [g, f, e, (d + first) | 0, c, b, a, (first + second) | 0];
  }
  return [a, b, c, d, e, f, g, h].map((word, at) => (word + state[at]) | 0);
}
