"""Runs a demo: play, come to rest, check, report."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

import tickwire as tw
from tickwire.demos.kit.demo import Options, Playable
from tickwire.logs import escape

FRAME_S = 1 / 60
UPDATE_S = 1 / 240
HEADLESS_S = 10.0
JOIN_PATIENCE_S = REST_PATIENCE_S = 20.0
LOOK_S = 0.25
MAX_ROWS = 12


def play(make: Callable[[], Playable], options: Options) -> int:
    """Returns the exit code: 0 if every client ended with what it should see."""
    if options.windowed or options.screenshot:
        from tickwire.demos.kit import window
    demo = make()
    with demo.resources, ExitStack() as display:
        screen = display.enter_context(window.Window(demo)) if options.windowed else None
        _run_until(demo, demo.is_ready, JOIN_PATIENCE_S)
        live = display.enter_context(Live(console=Console(stderr=True), auto_refresh=False, transient=True))
        began, first_tick, received = time.perf_counter(), demo.tick, _received(demo)
        shown_at, endless = 0.0, screen or options.inspect or demo.endless
        with suppress(KeyboardInterrupt):
            for now in _frames(demo, options.seconds or (math.inf if endless else HEADLESS_S)):
                if demo.ended if screen is None else not screen.show():
                    break
                if screen is None and now - shown_at > LOOK_S:
                    shown_at = now
                    live.update(_table(demo), refresh=True)
        seconds, ticks, received = (
            time.perf_counter() - began,
            demo.tick - first_tick,
            _received(demo) - received,
        )
        if options.screenshot:
            window.save_screenshot(demo, options.screenshot)
        display.close()
        demo.rest()
        report = {
            "converged": _run_until(demo, demo.converged, 0 if demo.ended else REST_PATIENCE_S),
            "clients": len(demo.clients),
            "seconds": round(seconds, 2),
            "ticks": ticks,
            "compiled": tw.is_compiled(),
            "bytes_per_client_s": round(received / max(len(demo.clients), 1) / seconds, 1),
            "errors": demo.errors,
            **demo.figures(),
        }
        _print(demo, report)
    return 0 if report["converged"] and not report["errors"] else 1


def _received(demo: Playable) -> int:
    return sum(client.stats.bytes_received for client in demo.clients)


def _frames(demo: Playable, seconds: float) -> Iterator[float]:
    began = last_frame = time.perf_counter()
    while (now := time.perf_counter()) - began < seconds:
        demo.update()
        if now - last_frame >= FRAME_S - UPDATE_S / 2:
            demo.frame(now - last_frame)
            last_frame = now
            yield now
        time.sleep(max(now + UPDATE_S - time.perf_counter(), 0.0))


def _run_until(demo: Playable, condition: Callable[[], bool], patience_s: float) -> bool:
    looked_at = 0.0
    for now in _frames(demo, patience_s):
        if now - looked_at > LOOK_S:
            if condition():
                return True
            looked_at = time.perf_counter()
    return condition()


def _table(demo: Playable) -> Table:
    actors = len(demo.world.all())
    table = Table("player", title=f"{demo.title}: tick {demo.tick}" + (f", {actors} actors" if actors else ""))
    for client in demo.clients[:MAX_ROWS]:
        stats = client.stats
        link = {"round trip": f"{stats.rtt_ms:.0f} ms", "loss": f"{stats.loss:.1%}"}
        cells = link | {"received": f"{stats.bytes_received / 1000:.0f} kB"} | demo.columns(client)
        for heading in () if table.row_count else cells:
            table.add_column(heading, justify="right")
        row = client.player.name if client.player else "joining", *cells.values()
        table.add_row(*(Text(escape(str(cell))) for cell in row))  # A plain string would be read as markup.
    if len(demo.clients) > MAX_ROWS:
        table.caption = f"and {len(demo.clients) - MAX_ROWS} more"
    return table


def _print(demo: Playable, report: dict[str, Any]) -> None:
    if demo.options.json:
        print(json.dumps(report))
        return
    Console().print(_table(demo))
    for name, value in report.items():
        print(escape(f"{name.replace('_', ' ')}: {value}"))
