"""Everything that is fuzzed, by name. Each takes a scratch folder, and gives a function of a `Script`."""

import contextlib
import itertools

from tests.discovery import kit as discovery
from tests.robustness import links, parsers, relays
from tests.robustness.live import Match

MATCH_LENGTH = 300
LAYERS = {
    "datagrams": "datagrams",
    "packets": "packets",
    "login": ["control", "session"],
    "calls": ["stream"],
    "bulk_frames": "frames",
    "bulk_chunks": ["bulk", "bulk.chunks"],
}
UP = LAYERS | {"inputs": ["prediction.inputs", "clock"], "services": ["lockstep", "voice", "voice.mutes", "beacon"]}
DOWN = LAYERS | {
    "calls": ["stream", "stream", "events"],
    "timing": ["prediction.timing", "clock"],
    "state": ["state"],
    "services": ["lockstep", "lockstep.beats", "voice"],
}


def live(layer, to_server):
    @contextlib.contextmanager
    def target(folder):
        match, count = Match(folder / "match.twr", layer, to_server), itertools.count(1)

        def feed(script):
            nonlocal match
            if next(count) % MATCH_LENGTH == 0:
                match.sim.close()
                match.path.unlink()
                match = Match(folder / "match.twr", layer, to_server)
            match.feed(script)

        yield feed
        match.sim.close()
        assert match.spoiled or next(count) > MATCH_LENGTH, "nothing was spoiled, so nothing was tested"

    return target


def plain(make):
    return lambda folder: contextlib.nullcontext(make(folder))


PARSERS = ["decoder", "collection_edits", "lockstep_snapshots", "classic_packets", "clips", "traces", "key_files"]
TARGETS = {
    **{name: plain(getattr(parsers, name)) for name in [*PARSERS, "replays", "hosted_physics", "inspector_reports"]},
    "handshakes": plain(links.handshakes),
    "packets": plain(links.packets),
    "relay_datagrams": plain(relays.datagrams),
    "relay_messages": plain(relays.messages),
    "relay_notes": plain(relays.notes),
    "relay_pages": plain(relays.pages),
    "discovery": plain(discovery.fuzz),
    "http": parsers.http,
    **{f"{name}_up": live(layer, to_server=True) for name, layer in UP.items()},
    **{f"{name}_down": live(layer, to_server=False) for name, layer in DOWN.items()},
}
