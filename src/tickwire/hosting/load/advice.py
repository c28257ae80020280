"""What to do about the server's limits that stop a load test, whose bots all share an address."""

from collections.abc import Iterable

_FIXES = {
    "too many matches were started from this address": (
        "The bots share one address, which may start only so many matches. For a load test, give the server "
        "--limits matches_per_address=1000000,new_matches_per_min=1000000"
    ),
    "no room for another match": "The server holds as many matches as it may. Raise its --matches, or Limits.matches.",
    "too many wrong codes were tried from this address": (
        "The bots' address has used up the server's wrong_codes_per_min. Check the code, and wait a minute."
    ),
    "too many players are waiting for a match": (
        "The bots share one address, which may fill only half of the queue. For a load test, give the server "
        "--limits queued_clients=1000000"
    ),
    "too many connections are waiting to log in": (
        "The bots came faster than the server logged them in. Give them a longer --ramp-s, or give the server "
        "--limits pending_connections=10000"
    ),
}


def advice_for(failures: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(fix for failure in failures for words, fix in _FIXES.items() if words in failure))
