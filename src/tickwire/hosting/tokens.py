"""Join tokens: a game's backend signs who may come in, and the server checks that without calling it.

A token works once, and servers share no record of that. So a token names its server, by the server's key, and that
server remembers it until it expires. A server that keeps its key forgets at a restart, so it takes only tokens that
were issued since it started.

A client that waits for a match has no seat to resume, so after an outage or a redeploy it shows its token again. That
token is *excused*: it has passed once and is not spent, so its age no longer counts.
"""

from __future__ import annotations

import heapq
import importlib
import math
import re
import secrets
import time
from collections.abc import Callable, Iterable
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec

from tickwire.errors import ConfigError, Refused, UsageError
from tickwire.hosting import values
from tickwire.protocol import Cause
from tickwire.session import ClientHalf, Login, Seat, ServerHalf, ServerSession, Service
from tickwire.session.control import MAX_NAME_LENGTH
from tickwire.transport import secrecy

ALGORITHM = "HS256"
ANY_SERVER = "any"
LONGEST_LIFE_S = 24 * 3600.0
"""A used token is remembered until it expires, so this bounds that memory."""
CLOCK_SLACK_S = 1.0
"""How far the backend's clock may be ahead of a server that keeps its key."""
EXCUSE_EVERY_S = 1.0
_OWN_CHECKS: Any = {f"verify_{claim}": False for claim in ("exp", "nbf", "iat", "aud", "sub", "jti")}

Word = Annotated[str, msgspec.Meta(min_length=1)]


class Claims(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a token says, in the fields of a JSON Web Token.

    A token is signed with HS256. `sub`, `exp`, `jti` and `aud` are required.
    """

    account: Word = msgspec.field(name="sub")
    """The player's identity. A new token for the same account takes over its seat."""
    expires_at: float = msgspec.field(name="exp")
    """In seconds since 1970, and at most a day ahead."""
    id: Word = msgspec.field(name="jti")
    """A random word, by which the token works only once."""
    name: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)] | None = None
    """It replaces the name that the client chose."""
    server_key: str | list[str] | None = msgspec.field(name="aud", default=None)
    """The key of each server that takes it, or "any"."""
    not_before: float = msgspec.field(name="nbf", default=0.0)
    """The token is not valid before this time."""
    data: Any = None
    """Any JSON. Players can read it."""
    issued_at: int | float | None = msgspec.field(name="iat", default=None)
    """A server with `key` or `key_file` requires it, and so does a match on Nomad."""


def key_named_by(server: str) -> str | None:
    """What a token for `server` has as its `aud`. None if that is a URL which pins no key, or only a relay's."""
    if server == ANY_SERVER:
        return server
    found = re.fullmatch(r"(?:(?!relay:)\w+://[^#]*#key=)?([0-9a-f]{64})", server.strip().lower())
    return found[1] if found else None


class JoinTokens(Service["JoinTokensServer", ClientHalf]):
    """The backend calls `mint`. A server that has this among its local services admits only those tokens.

    A token is spent when its login gets a seat. A server that keeps its key refuses tokens that were issued before it
    started, so that none works again after a restart. It also refuses one that was issued more than a second ahead of
    its own clock. A server that starts with a new key counts as another server.

    A client that waits for a match keeps its unspent token through an outage, and through a restart from a save that
    was made while it waited, even if the token has expired meanwhile.
    """

    name = "join_tokens"
    is_shared = True

    def __init__(self, secret: str, *, clock: Callable[[], float] = time.time) -> None:
        """`clock` gives the seconds since 1970."""
        try:
            self._secret, self.clock = values.secret(secret), clock
        except ConfigError as error:
            raise ConfigError(f"the secret of JoinTokens {error}") from None

    def mint(
        self,
        account: str,
        *,
        name: str | None = None,
        server: str | None = None,
        expires_in_s: float = 60.0,
        data: Any = None,
    ) -> str:
        """A token for one login on one server.

        `server` is needed: a URL that pins the server's key, or that key as 64 hexadecimal digits. With `"any"`, the
        token works once on each server that has the secret.

        A server logs its key at the start, which helps where no URL pins it, as with `wss://` and your own certificate.
        `expires_in_s` may be at most half a day.
        """
        if not isinstance(expires_in_s, (int, float)) or not 0 < expires_in_s <= LONGEST_LIFE_S / 2:
            raise ConfigError(f"expires_in_s must be above 0 and at most {LONGEST_LIFE_S / 2:g}, not {expires_in_s!r}")
        key = key_named_by(server) if isinstance(server, str) else None
        if key is None:
            raise ConfigError(
                "mint needs server=, a URL that pins the server's key with #key=, such as server.pinned_urls[0] or "
                f'allocation.url; or server="{ANY_SERVER}", for a token that works once on each server with this '
                "secret. Behind a relay, give the key itself: server.service(JoinTokens).server_key"
            )
        now = float(self.clock())
        expires_at = math.ceil(now + expires_in_s)
        claims = Claims(account, expires_at, secrets.token_urlsafe(16), name, key, data=data, issued_at=now)
        try:
            payload = msgspec.to_builtins(claims)
            msgspec.convert(payload, Claims)
        except (TypeError, msgspec.ValidationError) as error:
            raise ConfigError(f"cannot mint that token: {str(error).replace('$.sub', '$.account')}") from None
        import jwt  # It is slow to import, and most servers never need it.

        return jwt.encode(payload, self._secret, ALGORITHM)

    def read(self, token: str) -> Claims:
        """Check the signature and the time, or raise `Refused`."""
        return self._check_time(self._verify(token))

    def _verify(self, token: str) -> Claims:
        import jwt

        if not token:
            raise Refused("this server needs a join token")
        try:
            return msgspec.convert(jwt.decode(token, self._secret, [ALGORITHM], _OWN_CHECKS), Claims)
        except jwt.InvalidSignatureError:
            raise Refused("the join token was signed with another secret") from None
        except (jwt.PyJWTError, msgspec.ValidationError, RecursionError) as error:
            raise Refused(f"the join token is malformed: {error!s:.120}") from None

    def _check_time(self, claims: Claims) -> Claims:
        now = self.clock()
        if now >= claims.expires_at:
            raise Refused("the join token has expired")
        if now < claims.not_before:
            raise Refused("the join token is not valid yet")
        if not claims.expires_at - now <= LONGEST_LIFE_S:
            raise Refused("the join token lasts for more than a day; its exp should be in seconds")
        if not claims.server_key:
            raise Refused(f'the join token names no server; its aud should be the server\'s key, or "{ANY_SERVER}"')
        return claims

    def server(self, session: ServerSession) -> JoinTokensServer:
        importlib.import_module("jwt")  # Now, rather than in the tick of the first login.
        secrecy.keep(self._secret)
        return JoinTokensServer(session, self)


class JoinTokensServer(ServerHalf):
    """`game.service(JoinTokens)`."""

    serves_spectators = True

    def __init__(self, session: ServerSession, tokens: JoinTokens) -> None:
        self.server_key = session.public_key.hex()
        """What names this server in a token: `mint` takes it as `server`."""
        self._session, self._tokens, self._started_at = session, tokens, tokens.clock()
        self._claims: WeakKeyDictionary[Login, Claims] = WeakKeyDictionary()
        self._undecided: dict[str, Login] = {}
        self._used: set[str] = set()
        self._expiries: list[tuple[float, str]] = []
        self._excused: dict[str, float] = {}
        """By a token's id: until when, by the session's clock."""
        self._excused_at = -math.inf

    def claims_of(self, login: Login) -> Claims:
        """For `Game.on_login`, which runs only for a valid token."""
        if login not in self._claims:
            raise UsageError(f"claims_of takes the Login that on_login was given, not {type(login).__name__}")
        return self._claims[login]

    def on_login(self, login: Login) -> None:
        claims = self._tokens._verify(login.token)
        is_excused = self._is_excused(claims.id)
        if not is_excused:
            self._tokens._check_time(claims)
        self._check_server(claims)
        if not (is_excused or self._session.endpoint.key_is_new):
            self._check_run(claims)
        rival = self._undecided.get(claims.id)
        # A peer has a ticket once it has had a seat, and a takeover is not announced until the map has loaded.
        if claims.id in self._used or (rival is not None and (rival.peer.closing is None or rival.peer.ticket)):
            raise Refused("the join token has been used")
        if rival is None:
            heapq.heappush(self._expiries, (claims.expires_at, claims.id))
        self._undecided[claims.id], self._claims[login] = login, claims
        if self._session.usher is not None:
            self._excuse([claims.id])
        login.identity = claims.account
        if claims.name is not None:
            login.name = claims.name

    def _check_server(self, claims: Claims) -> None:
        named = [claims.server_key] if isinstance(claims.server_key, str) else claims.server_key or []
        # The URL of a wss:// or wt:// listener pins its certificate, which names this server as well as its key does.
        own = {ANY_SERVER, self.server_key, *map(key_named_by, self._session.urls)}
        if own.isdisjoint(key.lower() for key in named):
            raise Refused("the join token is for another server: its aud is not this server's key")

    def _check_run(self, claims: Claims) -> None:
        """Which tokens an earlier run spent is forgotten, so all that it could have seen are refused."""
        issued_at = claims.issued_at
        if issued_at is None:
            raise Refused("the join token needs an iat, since this server keeps its key across restarts")
        # One that was spent ahead of its iat would pass again after a restart in between.
        if not issued_at <= self._tokens.clock() + CLOCK_SLACK_S:
            raise Refused("the join token's iat is in the future; it should be in seconds, by a clock that is right")
        # Most libraries round the time down to a whole second.
        if issued_at < (math.floor(self._started_at) if isinstance(issued_at, int) else self._started_at):
            raise Refused("the join token was issued before this server started; ask for a new one")

    def on_seat(self, seat: Seat) -> None:
        """Only a login that got a seat spends its token, so one that found the server full can try again."""
        claims = self._claims.get(seat.login)  # One who rode through a restart has shown none to this server.
        if claims is not None and self._undecided.pop(claims.id, None) is not None:
            self._used.add(claims.id)
            self._excused.pop(claims.id, None)

    on_resume = on_seat

    def _is_excused(self, token_id: str) -> bool:
        login = self._undecided.get(token_id)
        return self._session.now < self._excused.get(token_id, -math.inf) and (login is None or _may_come_back(login))

    def _excuse(self, token_ids: Iterable[str]) -> None:
        limits = self._session.limits
        self._excused |= dict.fromkeys(token_ids, self._session.now + limits.timeout_s + limits.resume_s)

    def input(self) -> None:
        if self._session.now >= self._excused_at + EXCUSE_EVERY_S:
            self._excused_at = self._session.now
            self._excused = {each: until for each, until in self._excused.items() if self._is_excused(each)}
            logins = ((each, self._undecided.get(each)) for each in self._excused)
            self._excuse([each for each, login in logins if login is not None and login.peer.closing is None])
        while self._expiries and self._expiries[0][0] <= self._tokens.clock():
            token_id = heapq.heappop(self._expiries)[1]
            if self._is_excused(token_id):
                heapq.heappush(self._expiries, (self._tokens.clock() + EXCUSE_EVERY_S, token_id))
            else:
                self._used.discard(token_id)
                self._undecided.pop(token_id, None)

    def save(self) -> list[str] | None:
        return list(filter(self._is_excused, self._excused)) or None

    def restore(self, state: list[str] | None) -> None:
        self._excuse(state or ())


def _may_come_back(login: Login) -> bool:
    """Not one that was refused, has left, or has had a seat."""
    closing = login.peer.closing
    return not login.peer.ticket and (closing is None or closing.cause is Cause.TIMEOUT)
