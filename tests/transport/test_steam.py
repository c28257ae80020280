"""Finding Valve's library, and the Steamworks calls, which only a mock can answer without Steam."""

import ctypes
import ctypes.util
import os
import time
from unittest import mock

import pytest

import tickwire as tw
from tests.arena import Arena, Chat, Controls, Ship
from tickwire.errors import ConfigError, MissingDependencyError, TransportError
from tickwire.testing import differences
from tickwire.transport import Url, steam_api
from tickwire.transport.steam import SteamAddress, SteamTransport

USER = "SteamAPI_SteamNetworkingSockets_SteamAPI_v012"
GAME_SERVER = "SteamAPI_SteamGameServerNetworkingSockets_SteamAPI_v012"
OPEN_SOURCE = "SteamAPI_SteamNetworkingSockets_v009"
STEAM_ID = 76561197960265729


@pytest.fixture
def library(monkeypatch, tmp_path):
    """Makes a library that has only the given accessors, each returning its interface."""

    def make(**interfaces):
        class Library:
            def __getattr__(self, name):
                if name not in interfaces and "_v0" in name:
                    raise AttributeError(name)
                setattr(self, name, mock.Mock(return_value=interfaces.get(name, 7)))
                return getattr(self, name)

        made = Library()
        monkeypatch.setenv("TICKWIRE_GNS_LIBRARY", str(tmp_path / "library"))
        monkeypatch.setattr(ctypes, "CDLL", lambda path: made)
        return made

    return make


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("", "needs Valve's library"),
        ("no-such-library.so", "cannot load"),
        (ctypes.util.find_library("m") or "kernel32.dll", "no known"),
    ],
)
def test_a_missing_library_gets_one_line_that_says_what_to_set(monkeypatch, path, cause):
    monkeypatch.setenv("TICKWIRE_GNS_LIBRARY", path)
    with pytest.raises(MissingDependencyError, match=f"{cause}.*set TICKWIRE_GNS_LIBRARY") as caught:
        SteamTransport.listen(Url.parse("steam://127.0.0.1:0"))
    assert "\n" not in str(caught.value)


def test_a_pinned_key_is_refused_rather_than_ignored():
    with pytest.raises(ConfigError, match="pin nothing"):
        SteamTransport.connect(Url.parse(f"steam://127.0.0.1:7777#key={'00' * 32}"))


def test_steamworks_must_be_started_by_the_game(library):
    library(**{USER: None, GAME_SERVER: None})
    with pytest.raises(TransportError, match="SteamAPI_Init"):
        SteamTransport.listen(Url.parse("steam://me:0"))


def test_peer_to_peer_needs_steamworks(library):
    library(**{OPEN_SOURCE: 100})
    with pytest.raises(ConfigError, match="needs the Steamworks library"):
        SteamTransport.connect(Url.parse(f"steam://{STEAM_ID}:0"))


def test_a_client_dials_a_steam_id_as_the_user(library):
    steam = library(**{USER: 100, GAME_SERVER: 200})
    SteamTransport.connect(Url.parse(f"steam://{STEAM_ID}:3"))
    interface, identity, port, *_ = steam.SteamAPI_ISteamNetworkingSockets_ConnectP2P.call_args.args
    assert (interface, port) == (100, 3)
    assert bytes(identity) == (b"\x10\0\0\0\x08\0\0\0" + STEAM_ID.to_bytes(8, "little")).ljust(136, b"\0")


@pytest.mark.parametrize(("game_server", "expected"), [(200, 200), (None, 100)])
def test_a_host_listens_as_the_game_server_if_one_is_started_and_tells_its_steam_id(library, game_server, expected):
    steam = library(**{USER: 100, GAME_SERVER: game_server})

    def get_identity(interface, identity):
        identity.type, identity.steam_id = steam_api.STEAM_ID, STEAM_ID
        return True

    steam.SteamAPI_ISteamNetworkingSockets_GetIdentity.side_effect = get_identity
    assert SteamTransport.listen(Url.parse("steam://me:3")).url == f"steam://{STEAM_ID}:3"
    assert steam.SteamAPI_ISteamNetworkingSockets_CreateListenSocketP2P.call_args.args[:2] == (expected, 3)


@pytest.mark.parametrize(("flags", "steam_id"), [(0, STEAM_ID), (steam_api.UNAUTHENTICATED, None)])
def test_a_steam_id_is_shown_only_if_steam_vouches_for_it(flags, steam_id):
    info = steam_api.ConnectionInfo(steam_api.Identity(steam_api.STEAM_ID, 8, STEAM_ID), flags=flags)
    assert SteamAddress.of(5, info) == (5, "", 0, steam_id)


real = pytest.mark.skipif(not os.environ.get("TICKWIRE_GNS_LIBRARY"), reason="TICKWIRE_GNS_LIBRARY is not set")


def run_until(condition, *endpoints):
    deadline, events = time.monotonic() + 30, []
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)
        for endpoint in endpoints:
            result = endpoint.update()
            events += result if isinstance(result, list) else []
    return events


@real
def test_a_game_plays_over_steam_and_udp_at_once():
    bad = tw.Network(latency_ms=30, jitter_ms=10, loss=0.05)
    with (
        tw.Server(Arena(), "steam://127.0.0.1:0", "udp://127.0.0.1:0") as server,
        tw.Client(Arena, server.urls[0], name="ada", network=bad) as ada,
        tw.Client(Arena, server.urls[1], name="bo") as bo,
    ):
        run_until(lambda: len(ada.world.all(Ship)) == len(bo.world.all(Ship)) == 2, server, ada, bo)
        ship = ada.world.mine(Ship)
        ada.controls = Controls(move=(1, 0))
        ship.rename("Ada")
        ada.send(Chat("x" * 60_000))
        run_until(lambda: bo.world.get(ship.id).position.x > 3 and len(server.game.log) == 3, server, ada, bo)
        ada.controls = Controls()
        run_until(lambda: not differences(server, ada) and not differences(server, bo), server, ada, bo)
        assert (bo.world.get(ship.id).name, server.game.log[-1]) == ("Ada", ("ada", "x" * 60_000))
        server.close("closing time")
        run_until(lambda: ada.reason, ada)
        assert ada.reason == "closing time"


@real
def test_a_player_resumes_after_an_outage():
    with (
        tw.Server(Arena(), "steam://127.0.0.1:0", limits=tw.Limits(timeout_s=2)) as server,
        tw.Client(Arena, server.urls[0], name="ada") as ada,
    ):
        run_until(lambda: ada.player, server, ada)
        ada.network = tw.Network(loss=1.0)
        ada.send(Chat("through the outage"))
        run_until(lambda: not ada.connected, server, ada)
        ada.network = None
        events = run_until(lambda: ("ada", "through the outage") in server.game.log and ada.connected, server, ada)
        assert tw.Resumed() in events
