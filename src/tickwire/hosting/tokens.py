"""Join tokens: a game's backend signs who may come in, and the server checks that without calling it."""

from __future__ import annotations

import heapq
import importlib
import math
import secrets
import time
from collections.abc import Callable
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec

from tickwire.errors import ConfigError, Refused, UsageError
from tickwire.hosting import values
from tickwire.session import ClientHalf, Login, Seat, ServerHalf, ServerSession, Service
from tickwire.session.control import MAX_NAME_LENGTH
from tickwire.transport import Url

ALGORITHM = "HS256"
LONGEST_LIFE_S = 24 * 3600.0
"""A used token is remembered until it expires, so this bounds that memory."""
_OWN_CHECKS: Any = {f"verify_{claim}": False for claim in ("exp", "nbf", "iat", "aud", "sub", "jti")}

Word = Annotated[str, msgspec.Meta(min_length=1)]


class Claims(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a token says, in the fields of a JSON Web Token."""

    account: Word = msgspec.field(name="sub")
    expires_at: float = msgspec.field(name="exp")
    """In seconds since 1970."""
    id: Word = msgspec.field(name="jti")
    name: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)] | None = None
    """It replaces the name that the client chose."""
    server_key: str | list[str] | None = msgspec.field(name="aud", default=None)
    not_before: float = msgspec.field(name="nbf", default=0.0)
    data: Any = None


class JoinTokens(Service["JoinTokensServer", ClientHalf]):
    """The backend calls `mint`. A server that has this among its local services admits only those tokens."""

    name = "join_tokens"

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
        """A token for one login. With `server`, a URL that pins a key, no other server accepts it."""
        if not isinstance(expires_in_s, (int, float)) or not 0 < expires_in_s <= LONGEST_LIFE_S / 2:
            raise ConfigError(f"expires_in_s must be above 0 and at most {LONGEST_LIFE_S / 2:g}, not {expires_in_s!r}")
        key = None if server is None else Url.parse(server).key
        if server is not None and key is None:
            raise ConfigError(f"server= needs a URL that pins the server's key with #key=, not {server!r}")
        expires_at = math.ceil(self.clock() + expires_in_s)
        claims = Claims(account, expires_at, secrets.token_urlsafe(16), name, key.hex() if key else None, data=data)
        try:
            payload = msgspec.to_builtins(claims)
            msgspec.convert(payload, Claims)
        except (TypeError, msgspec.ValidationError) as error:
            raise ConfigError(f"cannot mint that token: {str(error).replace('$.sub', '$.account')}") from None
        import jwt  # It is slow to import, and most servers never need it.

        return jwt.encode(payload, self._secret, ALGORITHM)

    def read(self, token: str) -> Claims:
        """Check the signature and the time, or raise `Refused`."""
        import jwt

        if not token:
            raise Refused("this server needs a join token")
        try:
            claims = msgspec.convert(jwt.decode(token, self._secret, [ALGORITHM], _OWN_CHECKS), Claims)
        except jwt.InvalidSignatureError:
            raise Refused("the join token was signed with another secret") from None
        except (jwt.PyJWTError, msgspec.ValidationError, RecursionError) as error:
            raise Refused(f"the join token is malformed: {error!s:.120}") from None
        now = self.clock()
        if now >= claims.expires_at:
            raise Refused("the join token has expired")
        if now < claims.not_before:
            raise Refused("the join token is not valid yet")
        if not claims.expires_at - now <= LONGEST_LIFE_S:
            raise Refused("the join token lasts for more than a day; its exp should be in seconds")
        return claims

    def server(self, session: ServerSession) -> JoinTokensServer:
        importlib.import_module("jwt")  # Now, rather than in the tick of the first login.
        return JoinTokensServer(session, self)


class JoinTokensServer(ServerHalf):
    """`game.service(JoinTokens)`."""

    def __init__(self, session: ServerSession, tokens: JoinTokens) -> None:
        self._session, self._tokens = session, tokens
        self._claims: WeakKeyDictionary[Login, Claims] = WeakKeyDictionary()
        self._undecided: dict[str, Login] = {}
        self._used: set[str] = set()
        self._expiries: list[tuple[float, str]] = []

    def claims_of(self, login: Login) -> Claims:
        """For `Game.on_login`, which runs only for a valid token."""
        if login not in self._claims:
            raise UsageError(f"claims_of takes the Login that on_login was given, not {type(login).__name__}")
        return self._claims[login]

    def on_login(self, login: Login) -> None:
        claims = self._tokens.read(login.token)
        keys = [claims.server_key] if isinstance(claims.server_key, str) else claims.server_key
        if keys is not None and self._session.public_key.hex() not in keys:
            raise Refused("the join token is for another server")
        rival = self._undecided.get(claims.id)
        # A peer has a ticket once it has had a seat, and a takeover is not announced until the map has loaded.
        if claims.id in self._used or (rival is not None and (rival.peer.closing is None or rival.peer.ticket)):
            raise Refused("the join token has been used")
        if rival is None:
            heapq.heappush(self._expiries, (claims.expires_at, claims.id))
        self._undecided[claims.id], self._claims[login] = login, claims
        login.identity = claims.account
        if claims.name is not None:
            login.name = claims.name

    def on_seat(self, seat: Seat) -> None:
        """Only a login that got a seat spends its token, so one that found the server full can try again."""
        token_id = self._claims[seat.login].id
        if self._undecided.pop(token_id, None) is not None:
            self._used.add(token_id)

    on_resume = on_seat

    def simulate(self) -> None:
        while self._expiries and self._expiries[0][0] <= self._tokens.clock():
            token_id = heapq.heappop(self._expiries)[1]
            self._used.discard(token_id)
            self._undecided.pop(token_id, None)
