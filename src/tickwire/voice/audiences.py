"""Who hears whom."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable
from typing import Any

from tickwire.errors import ConfigError, DeclarationError

Audience = Callable[[Any, Any], float]
"""Given the speaker and a listener, both `Player`s: how loud, from 0 or False to 1 or True. It runs on the server.

It is called ten times a second for each speaker and listener. A change of `groups` counts from the next frame. If it
raises, the listener does not hear the speaker: a `Simulation` raises the error, and a server logs it once.
"""

UNSEEN_GAIN = 0.5
"""For a speaker whose position the listener is not sent. A volume that faded would be a range finder."""


def everyone(speaker: Any, listener: Any) -> float:
    return 1.0


def team(speaker: Any, listener: Any) -> float:
    """Players with the same `groups`, of which at least one is not a room.

    Where two players share only some groups, nothing says which is the team. They do not hear each other, and
    `ConfigError` asks for `team_among`.
    """
    ours, theirs = speaker.groups, listener.groups
    if ours.isdisjoint(theirs):
        return False
    our_teams, their_teams = ours - speaker.__handle__.link.rooms(), theirs - listener.__handle__.link.rooms()
    # Equal teams in different rooms prove nothing, because a game may name a room after a team.
    if our_teams and ours == theirs:
        return True
    if (our_teams or their_teams) and our_teams.isdisjoint(their_teams):
        return False
    raise ConfigError(
        f"voice.team cannot tell whether {speaker!r} in {_listed(ours)} and {listener!r} in {_listed(theirs)} are "
        f"teammates, since {_listed(ours & theirs)} may be a room, a zone or a party; name the teams, as in "
        'Voice(to=voice.team_among(["red", "blue"]))'
    )


def _listed(groups: set[Hashable]) -> str:
    return f"{{{', '.join(sorted(map(repr, groups)))}}}"


def team_among(teams: Collection[Hashable]) -> Audience:
    """Players whose `groups` share one of these `teams`. Their other groups do not count."""
    if isinstance(teams, (str, bytes)) or not isinstance(teams, Collection):
        raise DeclarationError(f'team_among takes the names of all teams, as in ["red", "blue"], not {teams!r}')

    def audience(speaker: Any, listener: Any) -> float:
        return any(group in teams for group in speaker.groups & listener.groups)

    return audience


def within(distance: float, full_within: float = 0.0) -> Audience:
    """By the distance between viewpoints: full volume up to `full_within`, fading to nothing at `distance`.

    An actor in a room is heard only in that room. One whose position the listener is not sent does not fade.

    It is heard at half volume anywhere in range, because a fading volume would give the distance away. A viewpoint that
    is a point counts as the position of the speaker's pawn.
    """
    if not 0 <= full_within <= distance or not 0 < distance < math.inf:
        raise DeclarationError(f"within({distance}, full_within={full_within}) needs 0 <= full_within <= distance")

    def gain_of(mouth: Any, speaker: Any, listener: Any) -> float:
        apart = min((math.dist(_place(mouth), _place(ear)) for ear in _viewpoints(listener)), default=math.inf)
        if apart > distance or apart == distance > full_within:
            return 0.0
        # A game may keep a point where the pawn is, so a point is as secret as the pawn's place.
        body = speaker.pawn if isinstance(mouth, tuple) else mouth
        if body is not None and not listener.__handle__.link.is_sent_position(body):
            return UNSEEN_GAIN if _shares_room(body, listener) else 0.0
        return 1.0 if apart <= full_within else (distance - apart) / (distance - full_within)

    def audience(speaker: Any, listener: Any) -> float:
        return max((gain_of(mouth, speaker, listener) for mouth in _viewpoints(speaker)), default=0.0)

    return audience


def _viewpoints(player: Any) -> list[Any]:
    return [viewpoint for viewpoint in player.viewpoints if getattr(viewpoint, "alive", True)]


def _place(viewpoint: Any) -> tuple[float, ...]:
    return (*(viewpoint if isinstance(viewpoint, tuple) else viewpoint.position), 0.0)[:3]


def _shares_room(actor: Any, listener: Any) -> bool:
    if actor.net.room is not None and actor.net.room not in listener.groups:
        return False
    return actor.net.parent is None or _shares_room(actor.net.parent, listener)
