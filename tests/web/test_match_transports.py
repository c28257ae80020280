"""A server with many matches on real sockets, with clients of different transports in one match."""

import asyncio
import itertools
import threading
import time

import pytest

import tickwire as tw
from tests.matches.games import Note, Squad, Table
from tests.web.kit import PATIENCE_S
from tests.web.relays import relayed

SCHEMES = "ws", "wt", "udp"
URLS = [f"{scheme}://127.0.0.1:0" for scheme in SCHEMES]


class Trio(Squad, max_players=3):
    def on_message(self, player, message):
        self.match.move(self.match.players, tw.NewMatch(private=True))


def play(dial, urls):
    """Quick match, a code and a move. It yields what to wait for, so that any loop can drive it."""

    def sees(client, names, count):
        tables = client.world.all(Table)
        shown = sorted(player.name for player in client.world.players), [table.count for table in tables]
        return client.player and shown == (sorted(names), [count])

    def all_bump(clients, names):
        yield lambda: all(sees(client, names, 0) for client in clients)
        replies = [client.world.one(Table).bump() for client in clients]
        yield lambda: all(reply.done() for reply in replies) and all(sees(client, names, 3) for client in clients)
        assert sorted(reply.result() for reply in replies) == [1, 2, 3]
        assert len({client.code for client in clients}) == 1

    quick = [dial(url, name=scheme) for scheme, url in zip(SCHEMES, urls, strict=True)]
    yield from all_bump(quick, SCHEMES)

    host = dial(urls[1], name="host", match=tw.NewMatch(private=True))
    yield lambda: host.player
    friends = [host, *(dial(urls[at], name=name, code=host.code.lower()) for at, name in ((0, "ada"), (2, "bob")))]
    yield from all_bump(friends, ["host", "ada", "bob"])

    codes = [quick[0].code, host.code]
    for mover in quick[:2]:
        mover.send(Note("rematch"))
        yield lambda: all(client.code not in codes for client in quick)
        yield from all_bump(quick, SCHEMES)
        codes.append(mover.code)
    assert len(set(codes)) == 4 and all(sees(friend, ["host", "ada", "bob"], 3) for friend in friends)


def test_quick_match_a_code_and_a_move_work_across_transports(bench):
    server = bench.serve_matches(Trio, *URLS)
    for condition in play(lambda url, **options: bench.dial(url, game=Trio, **options), server.urls):
        bench.until(condition)
    assert [len(match.players) for match in server.matches] == [3, 3]
    assert [client.reason for client in bench.clients] == [None] * 6


def frames(stack, server):
    """`play` on the real clock: it yields after each update of the clients."""
    clients, deadline = [], time.monotonic() + 2 * PATIENCE_S

    def dial(url, **options):
        clients.append(stack.enter_context(tw.Client(Trio, url, **options)))
        return clients[-1]

    for condition in play(dial, server.urls):
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            events = [event for client in clients for event in client.update()]
            assert not any(isinstance(event, tw.Reconnecting | tw.Disconnected) for event in events), events
            yield


def test_run_serves_them_from_a_thread(bench):
    server = tw.MatchServer(Trio, *URLS)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        for _ in frames(bench, server):
            thread.join(0.002)
    finally:
        server.stop()
        thread.join()
    assert server.closed


def test_serve_shares_an_asyncio_loop_with_them(bench):
    async def main():
        serving = asyncio.create_task(server.serve())
        try:
            for _ in frames(bench, server):
                await asyncio.wait([serving], timeout=0.002)
        finally:
            server.stop()
            await serving

    server = tw.MatchServer(Trio, *URLS)
    asyncio.run(main())
    assert server.closed


def answer(bench, url, **options):
    """The cause of the refusal, if there is one."""
    client = bench.dial(url, name=str(len(bench.clients)), game=Trio, **options)
    bench.until(lambda: client.player or client.reason)
    return client.reason and client.reason.cause


def test_wrong_codes_count_for_an_address_whatever_its_transport(bench):
    server = bench.serve_matches(Trio, *URLS, limits=tw.Limits(wrong_codes_per_min=3))
    code = server.new_match().code
    assert [answer(bench, url, code="XXXX") for url in server.urls] == [tw.Cause.NO_MATCH] * 3
    assert [answer(bench, url, code=code) for url in server.urls] == [tw.Cause.LIMIT] * 3
    assert [answer(bench, relayed(bench, url, "127.0.0.2"), code=code) for url in server.urls] == [None] * 3


@pytest.mark.parametrize("limit", ["new_matches_per_min", "matches_per_address"])
def test_new_matches_count_for_an_address_whatever_its_transport(bench, limit):
    server, new = bench.serve_matches(Trio, *URLS, limits=tw.Limits(**{limit: 3})), tw.NewMatch()
    assert [answer(bench, url, match=new) for url in server.urls * 2] == [None] * 3 + [tw.Cause.LIMIT] * 3
    assert [answer(bench, relayed(bench, url, "127.0.0.2"), match=new) for url in server.urls] == [None] * 3


@pytest.mark.parametrize(("query", "others"), [("?proxies=127.0.0.1", None), ("", tw.Cause.LIMIT)])
def test_behind_a_listed_proxy_each_client_has_its_own_limits(bench, query, others):
    limits = tw.Limits(wrong_codes_per_min=1, new_matches_per_min=1)
    server = bench.serve_matches(Trio, URLS[0] + query, limits=limits)
    code, claims = server.new_match().code, (f"198.51.100.{number}" for number in itertools.count())

    def via_proxy(host, **options):
        return answer(bench, relayed(bench, server.urls[0], forwarded_for=[f"{next(claims)}, {host}"]), **options)

    assert [via_proxy("192.0.2.1", code=typed) for typed in ("XXXX", code)] == [tw.Cause.NO_MATCH, tw.Cause.LIMIT]
    assert [via_proxy("192.0.2.1", match=tw.NewMatch()) for _ in range(2)] == [None, tw.Cause.LIMIT]
    assert [via_proxy("192.0.2.2", code=code), via_proxy("192.0.2.2", match=tw.NewMatch())] == [others] * 2
