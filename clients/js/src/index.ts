import type { AnyGame, Arguments, Client, Game, Options, Player } from "./api";
import { GameClient } from "./client";

export type * from "./api";
export * from "./errors";

/** Start joining a game. Add handlers at once, and `await client.joined` before sending. */
export function connect<G extends Game = AnyGame>(...given: Arguments<G, Options & { spectate?: false }>): Client<G>;
/** The same, for a client that may be a spectator. */
export function connect<G extends Game = AnyGame>(...given: Arguments<G, Options>): Client<G, Player | null>;
// The client learns the game from the server, so only the caller can vouch for its type.
export function connect(options: Options = {}): unknown {
  return new GameClient(options);
}
