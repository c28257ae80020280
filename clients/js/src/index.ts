import type { AnyGame, Arguments, Client, Game, Options, Player } from "./api";
import { GameClient } from "./client";
import { attachNotices } from "./notices";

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

/**
 * Tell the player while the client is joining or reconnecting, and why it has ended, with a button to join again. The
 * words go in `element`, which is hidden while there are none, or else in a box in the middle of the window.
 */
export function showNotices<G extends Game>(client: Client<G, Player | null>, element?: HTMLElement): void {
  attachNotices(client, element);
}
