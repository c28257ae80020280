"""The page's program. A test makes its clients, by `join`."""

import sys

from fair import Fair

import tickwire as tw
from tickwire.page import frames, server_url

clients, events, paused, farewell = [], [], False, None


def join(url=None, **options):
    events.clear()
    clients.append(tw.Client(Fair, url or server_url(""), **options))
    return clients[-1]


def host():
    from rules import ServedFair

    return tw.Server(ServedFair())


async def main():
    async for _ in frames():
        if farewell:
            sys.exit(farewell)
        for client in [] if paused else clients:
            events.extend(client.update())
