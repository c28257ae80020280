"""Whose address a WebSocket has behind a reverse proxy. Those in headers are only text, and never dialled."""

import pytest

import tickwire as tw
from tests.web.relays import relayed
from tickwire.hosting import Config
from tickwire.transport.web import web_urls


def host_seen(bench, *forwarded_for, source="127.0.0.1"):
    client = bench.join(relayed(bench, bench.server.urls[0], source, forwarded_for), name=str(len(bench.clients)))
    bench.assert_playing(client)
    return bench.server.game.logins[-1].address.host


@pytest.mark.parametrize(
    ("headers", "host"),
    [
        ([], "127.0.0.1"),
        (["192.0.2.1"], "192.0.2.1"),
        (["198.51.100.9, 192.0.2.1"], "192.0.2.1"),
        (["198.51.100.9", "192.0.2.1"], "192.0.2.1"),
        (["198.51.100.9,192.0.2.1,10.1.2.3"], "192.0.2.1"),
        (["10.1.2.3"], "10.1.2.3"),
        (["192.0.2.1:5678"], "192.0.2.1"),
        (["2001:DB8::1"], "2001:db8::1"),
        (["[2001:db8::1]:5678"], "2001:db8::1"),
        (["::ffff:192.0.2.1"], "192.0.2.1"),
        (["198.51.100.9, unknown"], "127.0.0.1"),
        (["198.51.100.9, [], 10.1.2.3"], "10.1.2.3"),
        ([""], "127.0.0.1"),
    ],
)
def test_the_client_is_the_last_hop_that_is_not_a_listed_proxy(bench, headers, host, caplog):
    bench.serve(web_urls(port=0, proxies=["127.0.0.1", "10.0.0.0/8"])[0])
    assert host_seen(bench, *headers) == host
    assert "proxy" not in caplog.text


@pytest.mark.parametrize("query", ["", "?proxies=127.0.0.1"])
def test_nobody_else_is_believed_and_the_log_says_so_once(bench, query, caplog):
    bench.serve(f"ws://127.0.0.1:0{query}")
    assert [host_seen(bench, "192.0.2.1", source="127.0.0.2") for _ in range(2)] == ["127.0.0.2"] * 2
    assert caplog.text.count("?proxies=127.0.0.2") == 1


def test_a_config_passes_the_list_on(bench):
    flags = {"listen": "ws://127.0.0.1:0?proxies=10.0.0.0/8,127.0.0.1", "origins": "https://duel.example"}
    bench.serve(*Config.load(flags=flags).urls())
    assert host_seen(bench, "192.0.2.1") == "192.0.2.1"


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("ws://127.0.0.1:0?proxies=", "takes IP addresses"),
        ("ws://127.0.0.1:0?proxies=*", "takes IP addresses"),
        ("ws://127.0.0.1:0?proxies=localhost", "takes IP addresses"),
        ("ws://127.0.0.1:0?proxies=10.1.2.3/8", "takes IP addresses"),
        ("ws://127.0.0.1:0?proxies=0.0.0.0/0", "choose its own address"),
        ("wt://127.0.0.1:0?proxies=127.0.0.1", "not an option here"),
    ],
)
def test_a_list_that_names_no_proxy_is_refused(bench, url, complaint):
    with pytest.raises(tw.ConfigError, match=complaint):
        bench.serve(url)
