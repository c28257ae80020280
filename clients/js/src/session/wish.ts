import type { Options } from "../api";
import { UsageError } from "../errors";
import { pack } from "../wire/msgpack";

const MAX_CODE_LENGTH = 64;
const MAX_PARTY_LENGTH = 64;
const MAX_PARTY_SIZE = 0xffff;

/** Which match a login is for, as it travels. */
export interface Wish {
  spectate: boolean;
  code?: string;
  is_new?: boolean;
  is_private?: boolean;
  settings?: unknown;
  party?: string;
  size?: number;
}

export function wishOf({ quickMatch, newMatch, code, spectate = false }: Options): Wish {
  if (typeof spectate !== "boolean") throw new UsageError("spectate must be true or false");
  if ([quickMatch, newMatch, code].filter((given) => given != null).length > 1) {
    throw new UsageError("give only one of quickMatch, newMatch and code");
  }
  if (code != null) {
    if (typeof code !== "string") throw new UsageError("code must be a string");
    // What a player has typed is never an error here. The server says that there is no such match.
    return { spectate, code: [...code.replace(/\s/g, "")].slice(0, MAX_CODE_LENGTH).join("") };
  }
  if (newMatch != null) {
    checkKeys("newMatch", newMatch, ["private", "settings"]);
    if (spectate) throw new UsageError("a new match has nobody to watch; give a spectator its code");
    return { spectate, is_new: true, is_private: Boolean(newMatch.private), settings: settingsOf(newMatch.settings) };
  }
  checkKeys("quickMatch", quickMatch ?? {}, ["settings", "party", "partySize"]);
  const { settings, party = "", partySize = 1 } = quickMatch ?? {};
  if (typeof party !== "string" || [...party].length > MAX_PARTY_LENGTH) {
    throw new UsageError(`party must be a string of at most ${MAX_PARTY_LENGTH} characters`);
  }
  if (!Number.isInteger(partySize) || partySize < 1 || partySize > MAX_PARTY_SIZE) {
    throw new UsageError("partySize must be a positive whole number");
  }
  if (Boolean(party.trim()) !== partySize > 1) {
    throw new UsageError('a party needs both a word and a size of 2 or more: { party: "otters", partySize: 2 }');
  }
  if (spectate && partySize > 1) throw new UsageError("spectators form no party; give each of them the match's code");
  return { spectate, settings: settingsOf(settings), party, size: partySize };
}

/** A misspelt `private` must not make a public match. */
function checkKeys(name: string, given: object, known: string[]): void {
  if (given.constructor !== Object) throw new UsageError(`${name} must be a plain object`);
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw new UsageError(`${name} has no option ${stray}; it has ${known.join(", ")}`);
}

/** A setting that is undefined is not asked for. */
function settingsOf(settings: Record<string, unknown> = {}): unknown {
  if (settings?.constructor !== Object) throw new UsageError("settings must be a plain object");
  const asked = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  pack(asked); // What cannot be sent throws at the call.
  return asked;
}
