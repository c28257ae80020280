"""How a client, or a game that moves its players, says which match it wants."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from tickwire.errors import ConfigError
from tickwire.session.control import MAX_CODE_LENGTH, MAX_NAME_LENGTH, Wish


def _as_sent(settings: object, owner: str) -> dict[str, Any]:
    """So that a filter compares equal whichever side made it: a tuple becomes a list."""
    try:
        plain = dict(settings) if isinstance(settings, Mapping) else settings
        return msgspec.msgpack.decode(msgspec.msgpack.encode(plain), type=dict[str, Any])
    except (TypeError, OverflowError, RecursionError, msgspec.ValidationError) as error:
        raise ConfigError(f"the settings of a {owner} must be a dict of plain data with str keys: {error}") from None


@dataclass(frozen=True, kw_only=True)
class NewMatch:
    """A match of one's own. A `private` one is in no list, and is joined only by its code. Unless
    that is said, it is public, or as private as the match from which its players are moved.

    `settings` are added to the server's, as `world.settings`. Only the server's own code can choose a `map`.

    A host who restarts their program with the same `NewMatch` and identity gets their seat back while it is held, even
    after a rematch. One who has left, or asks for other settings, gets a new match.
    """

    private: bool | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    map: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", _as_sent(self.settings, "NewMatch"))


@dataclass(frozen=True, kw_only=True)
class QuickMatch:
    """The fullest open public match that has these `settings`, or else a new one with them.

    Clients that give the same `party`, any secret word, wait until there are `party_size` of them, and get one match.
    Only the server's own code can choose a `map`.

    A match that was started for another `map` than the server's is found only by that map, so newcomers never land in
    it.

    Where the server has a default for a setting, a client may ask for another value of the same type. A quick match
    that did not ask for that value never lands there. Asking for the default is the same as not asking. A player who
    restarts their program gets their own seat back, in whichever match it is, if they have an identity: by default, a
    name and a token. A name alone leads to no match, since anyone could give it.

    A party waits for five minutes at most. A member who has been silent for three seconds counts as missing, and loses
    their place if the party fills without them. One who restarts with the same word gets their held seat back without
    waiting. Nobody is seated until `on_login` has run for them all. If it gives two of them one `login.identity`, the
    earlier client is closed with `Cause.REPLACED`, and the rest wait again.
    """

    settings: Mapping[str, Any] = field(default_factory=dict)
    party: str = field(default="", repr=False)
    party_size: int = 1
    map: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", _as_sent(self.settings, "QuickMatch"))
        if not isinstance(self.party, str) or len(self.party) > MAX_NAME_LENGTH:
            raise ConfigError(f"party must be a str of at most {MAX_NAME_LENGTH} characters")
        if type(self.party_size) is not int or not 0 < self.party_size < 1 << 16:
            raise ConfigError(f"party_size must be a positive whole number, not {self.party_size!r}")
        if bool(self.party.strip()) != (self.party_size > 1):
            raise ConfigError('a party needs both a word and a size of 2 or more: party="otters", party_size=2')


def wish_of(match: NewMatch | QuickMatch | None, code: str | None, spectate: bool) -> Wish:
    """From a client's arguments."""
    if not isinstance(match, NewMatch | QuickMatch | None):
        hint = "; a match's code goes in code=" if isinstance(match, str) else ""
        raise ConfigError(f"match= takes a tickwire.NewMatch() or a tickwire.QuickMatch(), not {match!r:.80}{hint}")
    if not isinstance(code, str | None):
        raise ConfigError(f"code= takes a str, not {code!r:.80}")
    if match is not None and code is not None:
        raise ConfigError("give match= or a match's code=, not both")
    if match is None:
        # What a player has typed is never an error here. The server says that there is no such match.
        typed = None if code is None else "".join(code.split()).encode(errors="replace").decode()[:MAX_CODE_LENGTH]
        return Wish(code=typed, spectate=bool(spectate))
    if match.map is not None:
        raise ConfigError("a client cannot choose a map; send a setting, and have the game choose by it")
    if isinstance(match, QuickMatch):
        if spectate and match.party:
            raise ConfigError("spectators form no party; give each of them the match's code")
        return Wish(spectate=bool(spectate), settings=dict(match.settings), party=match.party, size=match.party_size)
    if spectate:
        raise ConfigError("a new match has nobody to watch; give a spectator its code")
    return Wish(is_new=True, is_private=bool(match.private), settings=dict(match.settings))
