/** Moving between values of a smooth field, given as components. */

import { clamp, dot, normalized } from "../math";
import { type History, linkOf, type Version } from "../replication/history";
import type { FieldPart } from "../replication/layout";
import type { RealKind } from "../schema/numbers";

const NEARLY_PARALLEL = 0.9995;

/** From `old` to `next`: for an angle or a rotation, the short way round. */
export function difference(kind: RealKind, old: number[], next: number[]): number[] {
  const { turn } = kind.type;
  const sign = kind.isRotation && dot(old, next) < 0 ? -1 : 1;
  const changes = next.map((value, axis) => sign * value - old[axis]);
  return turn ? changes.map((change) => change - Math.round(change / turn) * turn) : changes;
}

export function moved(kind: RealKind, value: number[], change: number[], share: number): number[] {
  const sum = value.map((component, axis) => component + change[axis] * share);
  if (kind.isRotation) return normalized(sum);
  return kind.type.turn ? sum : sum.map((component) => clamp(component, kind.low, kind.high));
}

export function blend(kind: RealKind, old: number[], next: number[], share: number): number[] {
  const cosine = kind.isRotation ? dot(old, next) : 1;
  if (Math.abs(cosine) > NEARLY_PARALLEL) return moved(kind, old, difference(kind, old, next), share);
  const angle = Math.acos(Math.abs(cosine));
  const [fromOld, fromNext] = [Math.sin((1 - share) * angle), Math.sin(share * angle) * (cosine < 0 ? -1 : 1)];
  return normalized(old.map((value, axis) => value * fromOld + next[axis] * fromNext));
}

/** A field at a fractional tick. Beyond the newest version, an actor waits. */
export function interpolate(history: History, field: FieldPart, tick: number): number[] {
  const kind = field.kind as RealKind;
  const { versions, newest } = history;
  const { interval } = linkOf(newest);
  const read = (version: Version) => kind.components(version.words, field.first);

  function between(old: Version, next: Version, at: number): number[] {
    // If it was at rest, the motion began shortly before the new version, not when the old one was made.
    const setOff = () => history.losses?.setOff(next.tick, interval) ?? next.tick - interval;
    const began = old.heldUntil > old.tick ? Math.max(old.heldUntil, setOff()) : old.tick;
    if (began >= next.tick || linkOf(old).teleports !== linkOf(next).teleports)
      return read(at < next.tick ? old : next);
    return blend(kind, read(old), read(next), Math.max(at - began, 0) / (next.tick - began));
  }

  // An actor that updates seldom is drawn that much further back, so that its next version is there in time.
  const at = tick - interval + 1;
  const position = history.find(at);
  if (position < 0) return read(versions[0]);
  if (position < versions.length - 1) return between(versions[position], versions[position + 1], at);
  return read(newest);
}

/** As `interpolate`, but no earlier than the last teleport. */
export function sinceTeleport(history: History, field: FieldPart, tick: number): number[] {
  const { versions, newest } = history;
  const { interval, teleports } = linkOf(newest);
  let at = versions.length - 1;
  while (at > 0 && linkOf(versions[at - 1]).teleports === teleports) at--;
  return interpolate(history, field, at ? Math.max(tick, versions[at].tick + interval - 1) : tick);
}
