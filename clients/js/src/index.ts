import type { AnyGame, Client, Game, Options } from "./api";
import { GameClient } from "./client";

export type * from "./api";
export * from "./errors";

/** Start joining a game. Add handlers at once, and `await client.joined` before sending. */
export function connect<G extends Game = AnyGame>(options: Options = {}): Client<G> {
  // The client learns the game from the server, so only the caller can vouch for its type.
  return new GameClient(options) as Client as unknown as Client<G>;
}
