"""The errors that every package shares. Each says whose fault it was."""


class TickwireError(Exception):
    """The base of every error that tickwire raises."""


class DeclarationError(TickwireError, TypeError):
    """A class, field or call is declared in a way that cannot work."""


class FieldError(TickwireError, ValueError):
    """A value has the right type but does not fit its field."""


class FieldTypeError(FieldError, TypeError):
    """A value has the wrong type for its field."""


class ConfigError(TickwireError, ValueError):
    """A setting, a URL or a file that the user supplied is wrong."""


class SaveError(ConfigError):
    """Something cannot be saved, or a save cannot be restored. The message names what, and nothing was changed.

    A saved attribute may hold any field type, an object of one of the game's own classes, a NumPy array, a `deque`,
    `Counter` or `defaultdict`, a random generator, an `itertools.count`, a date, a `Decimal`, a path, a pygame vector
    or `Rect`, a timer, or a method. Anything else raises this error, and so does a save that is damaged or of another
    game.
    """


class LimitError(TickwireError, ValueError):
    """Something is over one of the `Limits`. Nothing was sent, and the connection is still usable."""


class UsageError(TickwireError, RuntimeError):
    """The call is not allowed here or now: on this side of the link, or on something that has ended."""


class TransportError(TickwireError, OSError):
    """A socket could not be opened."""


class MissingDependencyError(TickwireError, ImportError):
    """An extra or a system library is not installed. The message gives the install command."""


class ProtocolError(TickwireError):
    """The peer sent something that no honest peer would. It is closed with this as the reason."""


class Refused(TickwireError):
    """Raise it in `Game.on_login` or in a request to turn the caller away; the text reaches them."""


def refuse_false(verdict: object, hook: str) -> None:
    """For hooks that say no by raising. False reads as a no too, so it must not pass for a yes."""
    if verdict is False:
        raise UsageError(f"{hook} returned False; to say no, raise Refused('why')")
