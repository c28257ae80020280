"""One `async` game loop for the desktop and for a page. See `tickwire site`.

In a page, a `Client` can dial any `ws://` or `wss://` URL, or join by a code. The page's canvas is set up for pygame-ce
as Pyodide's docs ask, but that has not been tried.

- While the game does not call `update` for half a second, as in a hidden tab, the client updates itself and keeps its
  seat. Handlers run then, and events wait for the game's next `update`. After 100,000 of them, the client closes.
- A reloaded page is the same player. A page cannot tell a reload from being closed, so its seat is held as in an
  outage. Tell the player of outages yourself, on `Reconnecting` and `Resumed`.
- The page shows an exception that ends `main`. Those of other tasks and of event handlers go to the browser's console.
"""

from __future__ import annotations

import asyncio
import math
import sys
import time
from collections.abc import AsyncIterator

from tickwire.errors import ConfigError

__all__ = ["frames", "server_url"]

HIDDEN_FRAME_S = 0.25


async def frames(rate: float = 60.0) -> AsyncIterator[float]:
    """`async for dt in frames():` runs once a frame, and is given the seconds since the last.

    On the desktop there are `rate` frames a second. In a page the display sets the rate, and a hidden tab has a few.
    """
    if not (isinstance(rate, int | float) and 0 < rate < math.inf):
        raise ConfigError(f"rate must be a positive number of frames a second, not {rate!r}")
    last = due = time.perf_counter()
    while True:
        due = max(due + 1 / rate, time.perf_counter())
        await _next_frame(due)
        now = time.perf_counter()
        yield now - last
        last = now


def server_url(on_desktop: str) -> str:
    """In a page, the WebSocket URL of the server that the page came from. Elsewhere, `on_desktop`."""
    if sys.platform == "emscripten":
        import js

        is_secure = js.location.protocol == "https:"
        return (
            f"{'wss' if is_secure else 'ws'}://{js.location.hostname}:{js.location.port or (443 if is_secure else 80)}"
        )
    return on_desktop


if sys.platform == "emscripten":
    import js
    from pyodide.ffi import create_proxy

    from tickwire.transport.browser import heartbeat

    async def _next_frame(due: float) -> None:
        woken, began = asyncio.Event(), time.perf_counter()

        def wake_if_hidden() -> None:
            if time.perf_counter() - began > HIDDEN_FRAME_S:
                woken.set()

        wake = create_proxy(lambda at: woken.set())
        request = js.requestAnimationFrame(wake)
        heartbeat().listeners.append(wake_if_hidden)
        try:
            await woken.wait()
        finally:
            heartbeat().listeners.remove(wake_if_hidden)
            js.cancelAnimationFrame(request)
            wake.destroy()

else:
    from tickwire.transport.waiting import wait_async

    async def _next_frame(due: float) -> None:
        await wait_async((), max(due - time.perf_counter(), 0.0))
