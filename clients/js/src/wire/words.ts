/** A 64-bit integer: a number wherever that is exact, and a bigint only beyond. So `===` compares two of them. */
export type Word = number | bigint;

const scratch = new DataView(new ArrayBuffer(8));

export function wordOf(value: bigint): Word {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function floatOfBits(word: Word): number {
  scratch.setBigInt64(0, BigInt(word));
  return scratch.getFloat64(0);
}

export function bitsOfFloat(value: number): Word {
  scratch.setFloat64(0, value);
  return wordOf(scratch.getBigInt64(0));
}
