"""Who may see what, worked out from the documented rules and the public API alone."""

import math

import tickwire as tw
from tests.chaos.game import Banner, Diary, Ghost, Hero, Mote, Pet, Spy, Thing, Unit

REACH, STAY = 30.0, 33.0
EDGE = 0.02
"""Positions are judged after quantisation."""


def sees(player, actor, overrides, reach):
    verdict = overrides.get((actor, player))
    parent = actor.net.parent
    if verdict is False:
        return False
    if parent is not None and not sees(player, parent, overrides, reach):
        return False
    if verdict or actor.owner is player:
        return True
    if isinstance(actor, (Diary, Ghost)) or (isinstance(actor, Banner) and actor.group not in player.groups):
        return False
    if isinstance(actor, Pet):
        body = actor.owner and (actor.owner.pawn or actor.owner.viewpoint)
        if not (isinstance(body, tw.Actor) and body.alive and sees(player, body, overrides, reach)):
            return False
    if actor.net.room is not None and actor.net.room not in player.groups:
        return False
    if isinstance(actor, (Unit, Hero)) and parent is None:
        points = [getattr(viewpoint, "position", viewpoint) for viewpoint in player.viewpoints]
        if reach < math.inf and not any(math.dist(point, actor.position) <= reach for point in points):
            return False
    return actor.awake if isinstance(actor, Spy) else True


def check_view(world, players, client, overrides):
    held = {actor.id for actor in client.world.all()}
    for actor in world.all():
        if any(sees(player, actor, overrides, REACH - EDGE) for player in players):
            assert actor.id in held, f"{players} should see {actor}"
        elif not any(sees(player, actor, overrides, STAY + EDGE) for player in players):
            assert actor.id not in held, f"{players} should not see {actor}"
        if actor.id in held and isinstance(actor, Mote):
            copy = client.world.get(actor.id)
            assert (copy.stamp, copy.name, copy.smoothed.position) == (actor.stamp, actor.name, actor.position)
        if actor.id in held and isinstance(actor, Thing):
            copy, is_owner = client.world.get(actor.id), actor.owner in players
            in_group = any(actor.group in player.groups for player in players)
            assert copy.secret == (actor.secret if is_owner else "")
            assert copy.plan == (actor.plan if in_group else "")
            assert copy.rumour == (0 if is_owner else actor.rumour)
            assert (copy.stamp, copy.private, copy.recorded) == (actor.stamp, "", "")
            assert copy.friend is (actor.friend and client.world.get(actor.friend.id))
            if isinstance(actor, Unit):
                assert copy.crew == [member and client.world.get(member.id) for member in actor.crew]
                assert {rival.id for rival in copy.rivals} == {r.id for r in actor.rivals if in_group} & held
            if isinstance(actor, Hero):
                assert math.dist(copy.position, actor.position) < 0.01
                assert math.dist(copy.smoothed.position, actor.position) < 0.02
                assert copy.path == actor.path
    assert held <= {actor.id for actor in world.all()}
