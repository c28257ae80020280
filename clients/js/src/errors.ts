/** The base of every error that the client throws. */
export class TickwireError extends Error {
  override name = "TickwireError";
}

/** A value does not fit its field. Nothing was sent. */
export class FieldError extends TickwireError {
  override name = "FieldError";
}

/** Something is over one of the server's limits. Nothing was sent, and the connection is still usable. */
export class LimitError extends TickwireError {
  override name = "LimitError";
}

/** The call is not allowed now, or names something that the game does not declare. */
export class UsageError extends TickwireError {
  override name = "UsageError";
}

/** The server sent something that no honest server would. */
export class ProtocolError extends TickwireError {
  override name = "ProtocolError";
}

/** The game turned down a login or a request. The message is its reason. */
export class Refused extends TickwireError {
  override name = "Refused";
}

/** A request got no answer: the actor is gone, the caller may not call it, the method raised, or the link ended. */
export class RequestFailed extends TickwireError {
  override name = "RequestFailed";
}
