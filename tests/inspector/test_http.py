import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from types import MappingProxyType

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import tickwire as tw
from tests.arena import Arena, Ship
from tests.inspector.kit import TOKEN, figures, row
from tickwire.inspector import Inspector, errands, local_user, service
from tickwire.inspector.access import Access
from tickwire.session import ServerHalf, Service

PATHS = ["/", "/metrics", "/api/stats", "/api/view"]


def test_it_listens_on_loopback_without_a_token(match):
    assert match.url == f"http://127.0.0.1:{match.port}/"
    assert [match.ask(path)[0] for path in [*PATHS, "/nothing"]] == [200, 200, 200, 200, 404]


def test_with_a_token_every_address_needs_it(start):
    match = start(token=TOKEN)
    _, player = match.join("ada")
    for path in PATHS:
        assert match.ask(path)[0] == match.ask(f"{path}?token=wr%C3%B6ng")[0] == 401
        assert match.ask(path, Authorization=f"Bearer {TOKEN}")[0] == 200
        assert match.ask(path + "?" + match.url.partition("?")[2])[0] == 200
    assert match.ask("/api/stats?token=" + TOKEN.replace("&", "%26"))[0] == 200  # With its + as it is.
    assert match.ask("/api/impair", {"player": player.id, "network": "bad"})[0] == 401
    assert player.network is None
    assert TOKEN not in repr(Inspector(token=TOKEN)) + str(match.server.stats)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_beyond_loopback_there_is_always_a_token(address):
    # Asked of the rule itself, since no test may listen beyond loopback.
    first, second = Access(address, None).token, Access(address, None).token
    assert first != second and len(first) >= 32


def test_there_is_a_token_where_the_system_cannot_tell_users_apart(start, monkeypatch, tmp_path):
    monkeypatch.setattr(local_user, "_TABLES", [tmp_path / "missing"])
    match = start()
    assert (match.ask("/api/stats")[0], match.ask("/api/stats?" + match.url.partition("?")[2])[0]) == (401, 200)


AS_NOBODY = """
import encodings.idna, http.client, os, sys
os.setuid(65534)
for path in sys.argv[2:]:
    link = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    link.request("GET", path)
    print(link.getresponse().status)
"""


@pytest.mark.unix
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs the right to become another user")
def test_another_user_of_the_machine_gets_only_the_metrics(match):
    asked = subprocess.run([sys.executable, "-c", AS_NOBODY, str(match.port), *PATHS], capture_output=True, text=True)
    assert asked.stdout.split() == ["403", "200", "403", "403"], asked.stderr


@pytest.mark.unix
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whose a socket is")
def test_a_caller_that_has_hung_up_is_not_taken_for_root():
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as caller,
        listener.accept()[0] as connection,
    ):
        assert local_user.is_own(connection)
        caller.close()
        assert not local_user.is_own(connection)


def test_other_sites_in_the_browser_are_kept_out(match):
    _, player = match.join("ada")
    wish = {"player": player.id, "network": "bad"}
    assert match.ask("/api/stats", Host="localhost:9000")[0] == 200
    assert match.ask("/api/stats", Host="rebound.example")[0] == 403
    assert match.ask("/api/impair", wish, Origin="http://site.example")[0] == 403
    assert match.ask("/api/impair", wish, Content_Type="text/plain")[0] == 415
    assert player.network is None


def test_one_link_is_impaired_and_healed(match, caplog):
    (_, ada), (_, bob) = match.join("ada"), match.join("bob")
    for wish, network in [("4g", tw.Network.named("4g")), ({"loss": 0.1}, tw.Network(loss=0.1)), (None, None)]:
        assert match.ask("/api/impair", {"player": ada.id, "network": wish})[0] == 200
        assert (ada.network, bob.network) == (network, None)
    assert "set the link of player 1 ('ada') to 4g" in caplog.text


def test_an_impairment_can_keep_the_rest_of_the_network_that_a_link_has(match):
    _, ada = match.join("ada")
    with match.lock:
        match.server.network = tw.Network(duplicate=0.1, tcp_mode="blocked")
    for change in {"latency_ms": 5}, {"jitter_ms": 2}:
        assert match.ask("/api/impair", {"player": ada.id, "network": change, "keep": True})[0] == 200
    assert ada.network == tw.Network(latency_ms=5, jitter_ms=2, duplicate=0.1, tcp_mode="blocked")
    assert match.ask("/api/impair", {"player": ada.id, "network": {"tcp_mode": "discard"}})[0] == 200
    assert ada.network == tw.Network(tcp_mode="discard")


def test_a_wrong_request_names_its_fault_and_changes_nothing(match):
    _, ada = match.join("ada")
    with match.lock:
        stand_in = match.server.add_stand_in()
    for body, status, words in [
        ({"player": ada.id, "network": {"loss": 5}}, 400, "5% is 0.05"),
        ({"player": ada.id, "network": {"loss": None}}, 400, "Network.loss"),
        ({"player": ada.id, "network": {"loss": "much"}}, 400, "Network.loss"),
        ({"player": ada.id, "network": {"latency": 5}}, 400, "no 'latency'; it has latency_ms"),
        ({"player": ada.id, "network": {"down_trace": 5}}, 400, "no 'down_trace'"),
        ({"player": ada.id, "network": "trace.csv"}, 400, "no network is named"),
        ({"player": ada.id}, 400, "network"),
        ({"player": 99, "network": "4g"}, 404, "no player 99"),
        ({"player": stand_in.id, "network": "4g"}, 400, "stand-in"),
        (b"{", 400, "truncated"),
    ]:
        answer = match.ask("/api/impair", body)
        assert answer[0] == status and words in answer[1]["error"]
    assert match.ask("/api/impair", b"", Content_Length="5000")[0] == 413
    assert match.ask("/api/view?player=nan") == (400, {"error": "player= must be a number, not 'nan'"})
    assert ada.network is None and match.server.stats.failures == 0


def test_a_read_only_inspector_impairs_nobody(start):
    match = start(controls=False)
    _, ada = match.join("ada")
    assert match.ask("/api/impair", {"player": ada.id, "network": "bad"})[0] == 403
    assert ada.network is None


def test_a_large_world_is_thinned_but_the_players_view_is_whole(match):
    client, ada = match.join("ada")
    with match.lock:
        places = np.random.default_rng(1).uniform(-400, 400, (9000, 2))
        match.server.world.spawn_many(Ship, 9000, position=places)
    near = 1 + np.count_nonzero(np.hypot(*places.T) <= 40)
    match.wait(lambda: len(client.world.all()) == near)
    (ships,) = match.ask(f"/api/view?player={ada.id}")[1]["map"]["classes"]
    assert (ships["count"], ships["held"]) == (9001, near) and 2000 < len(ships["ids"]) < 4000
    drawn = {id: (x, y) for id, x, y, seen in zip(ships["ids"], *ships["axes"], ships["seen"], strict=True) if seen}
    assert drawn == {ship.id: pytest.approx(tuple(ship.position), abs=0.01) for ship in client.world.all()}


def test_a_stalled_server_says_where_it_is_stuck(start, monkeypatch):
    stuck, freed = threading.Event(), threading.Event()

    class Stuck(Arena):
        def on_tick(self, dt):
            stuck.set()
            freed.wait(60)

    match = start(Stuck())
    stuck.wait(60)
    with monkeypatch.context() as patch:
        patch.setattr(errands, "PATIENCE_S", 0.05)
        status, answer = match.ask("/api/stats")
    freed.set()
    assert status == 503 and "in on_tick" in answer["stack"]
    assert match.ask("/api/stats")[0] == 200


def test_odd_figures_of_another_service_are_still_served(start):
    class OddHalf(ServerHalf):
        def stats(self):
            return MappingProxyType({"mean": np.float32(0.5), "where": tw.Vec2(1, 2), "type": int})

    class Odd(Service):
        name = "odd"

        def server(self, session):
            return OddHalf()

    odd = start(services=[Odd()]).ask("/api/stats")[1]["services"]["odd"]
    assert odd == {"mean": 0.5, "where": [1, 2], "type": "<class 'int'>"}


def test_closing_frees_the_port_and_the_threads_even_with_a_page_open(start):
    before = set(threading.enumerate())
    match = start()
    with socket.create_connection(("127.0.0.1", match.port)) as idle:
        assert match.ask("/api/stats")[0] == 200
        match.close()
        assert idle.recv(1) == b""
    assert set(threading.enumerate()) <= before
    tw.Server(Arena(), "udp://127.0.0.1:0", services=[Inspector(port=match.port)]).close()


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(match, monkeypatch):
    with pytest.raises(tw.TransportError, match=f"the inspector cannot listen on 127.0.0.1, port {match.port}"):
        tw.Server(Arena(), "udp://127.0.0.1:0", services=[Inspector(port=match.port)])
    monkeypatch.setattr(service, "DEFAULT_PORT", match.port)
    with tw.Server(Arena(), "udp://127.0.0.1:0", services=[Inspector()]) as second:
        assert second.service(Inspector).url != match.url


@pytest.mark.parametrize(
    "options",
    [{"port": 70000}, {"port": "80"}, {"host": "localhost:80"}, {"host": ""}, {"token": "short"}, {"controls": "no"}],
)
def test_a_wrong_setting_names_itself(options):
    with pytest.raises(tw.ConfigError, match=f"the inspector's {next(iter(options))}"):
        Inspector(**options)


def test_two_inspectors_are_refused():
    with pytest.raises(tw.DeclarationError, match="'inspector' twice"):
        tw.Server(Arena(), "udp://127.0.0.1:0", services=[Inspector(port=0), Inspector(port=0)])


def test_prometheus_reads_the_same_figures_as_stats(match):
    client, ada = match.join('ada"} 1\nforged 2')
    with match.lock:
        client.world.mine(Ship).rename("x" * 300)
    match.wait(lambda: row(row(figures(match.server)["classes"], "Ship")["fields"], "name")["bytes"] > 300)
    with match.lock:
        before = match.server.stats
    text = match.ask("/metrics")[1]
    with match.lock:
        after = match.server.stats
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def value(name, **labels):
        (found,) = [s.value for s in samples if s.name == f"tickwire_{name}" and labels.items() <= s.labels.items()]
        return found

    assert value("players") == value("actors", **{"class": "Ship"}) == value("calls_total", call="Ship.rename") == 1
    assert 300 < value("field_bytes_total", field="name") < 350
    assert before.ticks <= value("ticks_total") == value("tick_seconds_bucket", le="+Inf") <= after.ticks
    assert before.bytes_sent <= value("sent_bytes_total") <= after.bytes_sent
    assert before.phase_ms["send"] <= value("phase_seconds_total", phase="send") * 1000.001
    assert value("phase_seconds_total", phase="send") * 999.999 <= after.phase_ms["send"]
    assert value("player_rtt_seconds", player=str(ada.id)) > 0
    assert value("service_figure", service="replication", figure="viewers") == 1
    assert "forged" not in text


def test_a_label_cannot_forge_a_metric(start):
    label = 'a"} 1\nforged{b="\\'

    class CountingHalf(ServerHalf):
        def stats(self):
            return {label: 7}

    class Counting(Service):
        name = "counting"

        def server(self, session):
            return CountingHalf()

    families = text_string_to_metric_families(start(services=[Counting()]).ask("/metrics")[1])
    samples = [sample for family in families for sample in family.samples]
    assert [(s.labels["figure"], s.value) for s in samples if s.labels.get("service") == "counting"] == [(label, 7)]
    assert all(sample.name.startswith("tickwire_") for sample in samples)


def test_metrics_without_the_extra_give_the_install_command(match, monkeypatch):
    monkeypatch.setitem(sys.modules, "prometheus_client", None)
    status, answer = match.ask("/metrics")
    assert status == 501 and "tickwire[metrics]" in answer["error"]


def test_a_body_may_come_after_its_head_and_idle_callers_keep_nobody_out(match):
    _, ada = match.join("ada")
    body = b'{"player": %d, "network": "4g"}' % ada.id
    head = b"POST /api/impair HTTP/1.1\r\nHost: localhost\r\ncontent-length:%d\r\nContent-Type:application/json\r\n\r\n"
    with ExitStack() as stack:
        *_, caller = (stack.enter_context(socket.create_connection(("127.0.0.1", match.port))) for _ in range(40))
        caller.sendall(head % len(body) + body[:5])
        assert match.ask("/api/stats")[0] == 200
        assert ada.network is None
        caller.sendall(body[5:])
        assert caller.recv(12) == b"HTTP/1.1 200"
    assert ada.network == tw.Network.named("4g")
