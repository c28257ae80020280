/** The part of MessagePack that tickwire uses: everything but extension types. */

import { FieldError, ProtocolError } from "../errors";
import { type Bytes, fromUtf8, Reader, utf8, viewOf, Writer } from "./bytes";
import { type Word, wordOf } from "./words";

const MAX_DEPTH = 256;

/** A number that must travel as a float even when it is whole. */
export class Float {
  constructor(readonly value: number) {}
}

export function pack(value: unknown, out = new Writer()): Bytes {
  write(out, value, 0);
  return out.finish();
}

export function unpack(data: Uint8Array): unknown {
  const reader = new Reader(data);
  const value = read(reader, 0);
  if (reader.left) throw new ProtocolError("sent bytes after the end of a message");
  return value;
}

function write(out: Writer, value: unknown, depth: number): void {
  if (depth > MAX_DEPTH) throw new FieldError("a value is nested too deeply to be sent");
  if (value === null || value === undefined) {
    out.byte(0xc0);
  } else if (typeof value === "boolean") {
    out.byte(value ? 0xc3 : 0xc2);
  } else if (typeof value === "bigint" || (Number.isSafeInteger(value) && !Object.is(value, -0))) {
    writeInteger(out, BigInt(value as Word));
  } else if (typeof value === "number" || value instanceof Float) {
    const view = out.byte(0xcb).view(8);
    view.setFloat64(0, value instanceof Float ? value.value : value);
  } else if (typeof value === "string") {
    const data = utf8.encode(value);
    writeSize(out, data.length, 32, 0xa0, 0xd9, 0xda).bytes(data);
  } else if (value instanceof Uint8Array) {
    writeSize(out, value.length, 0, 0, 0xc4, 0xc5).bytes(value);
  } else if (Array.isArray(value)) {
    writeSize(out, value.length, 16, 0x90, 0, 0xdc);
    for (const item of value) write(out, item, depth + 1);
  } else if ([Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    const entries = Object.entries(value);
    writeSize(out, entries.length, 16, 0x80, 0, 0xde);
    for (const item of entries.flat()) write(out, item, depth + 1);
  } else {
    throw new FieldError(`${String(value)} is not plain data, so it cannot be sent`);
  }
}

function writeSize(out: Writer, size: number, fixLimit: number, fix: number, tag8: number, tag16: number): Writer {
  if (size < fixLimit) out.byte(fix + size);
  else if (size < 0x100 && tag8) out.byte(tag8).byte(size);
  else if (size < 0x10000) out.byte(tag16).view(2).setUint16(0, size);
  else {
    out.byte(tag16 + 1);
    out.view(4).setUint32(0, size);
  }
  return out;
}

function writeInteger(out: Writer, value: bigint): void {
  if (value >= -32n && value < 128n) {
    out.byte(Number(value) & 0xff);
    return;
  }
  const fit = value < 0n ? BigInt.asIntN : BigInt.asUintN;
  const power = [8, 16, 32, 64].findIndex((bits) => fit(bits, value) === value);
  if (power < 0) throw new FieldError(`${value} does not fit in 64 bits`);
  out.byte((value < 0n ? 0xd0 : 0xcc) + power);
  for (let shift = (8 << power) - 8; shift >= 0; shift -= 8) out.byte(Number((value >> BigInt(shift)) & 0xffn));
}

function read(reader: Reader, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new ProtocolError("sent a value that is nested too deeply");
  const tag = reader.byte();
  const size = (power: number) => Number(readInteger(reader, power, false));
  if (tag < 0x80) return tag;
  if (tag < 0x90) return readMap(reader, tag - 0x80, depth);
  if (tag < 0xa0) return readArray(reader, tag - 0x90, depth);
  if (tag < 0xc0) return fromUtf8.decode(reader.take(tag - 0xa0));
  if (tag >= 0xe0) return tag - 0x100;
  if (tag === 0xc0) return null;
  if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
  if (tag >= 0xc4 && tag <= 0xc6) return new Uint8Array(reader.take(size(tag - 0xc4)));
  if (tag === 0xca) return viewOf(reader.take(4)).getFloat32(0);
  if (tag === 0xcb) return viewOf(reader.take(8)).getFloat64(0);
  if (tag >= 0xcc && tag <= 0xd3) return readInteger(reader, tag & 3, tag >= 0xd0);
  if (tag >= 0xd9 && tag <= 0xdb) return fromUtf8.decode(reader.take(size(tag - 0xd9)));
  if (tag === 0xdc || tag === 0xdd) return readArray(reader, size(tag - 0xdb), depth);
  if (tag === 0xde || tag === 0xdf) return readMap(reader, size(tag - 0xdd), depth);
  throw new ProtocolError(`sent the MessagePack type ${tag}, which this client does not read`);
}

function readInteger(reader: Reader, power: number, signed: boolean): Word {
  const view = viewOf(reader.take(1 << power));
  if (power === 0) return signed ? view.getInt8(0) : view.getUint8(0);
  if (power === 1) return signed ? view.getInt16(0) : view.getUint16(0);
  if (power === 2) return signed ? view.getInt32(0) : view.getUint32(0);
  return wordOf(signed ? view.getBigInt64(0) : view.getBigUint64(0));
}

function readArray(reader: Reader, count: number, depth: number): unknown[] {
  if (count > reader.left) throw new ProtocolError("sent a message that is cut short");
  return Array.from({ length: count }, () => read(reader, depth + 1));
}

function readMap(reader: Reader, count: number, depth: number): Record<string, unknown> {
  const items = readArray(reader, 2 * count, depth);
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [String(items[2 * at]), items[2 * at + 1]]));
}
