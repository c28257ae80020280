"""`tickwire bots`."""

import dataclasses
import os
from json import dumps
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from tickwire import ConfigError, Network, logs
from tickwire.cli.loading import load, load_game
from tickwire.cli.secret_flags import refuse_flag

if TYPE_CHECKING:
    from tickwire.hosting import Report

NOTABLY_LATE = 0.1


def bots(
    game: str,
    url: str,
    *,
    count: int | None = None,
    seconds: float = 10.0,
    ramp_s: float | None = None,
    processes: int | None = None,
    bot: str | None = None,
    frame_rate: float = 60.0,
    network: str | None = None,
    seed: int = 0,
    options: str | None = None,
    code: str | None = None,
    settings: str | None = None,
    tickets: str = "",
    token_secret: Annotated[str | None, Parameter(show=False)] = None,
    json: Annotated[bool, Parameter(negative="")] = False,
) -> int:
    """Load-test a server with bots. The exit code is 1 if any bot failed.

    Ctrl+C ends the test early, and there is still a report.

    With the server's TICKWIRE_TOKEN_SECRET, each bot mints itself a join token.

    Args:
        game: The game, as module:Class.
        url: The server, such as udp://127.0.0.1:7777. Beyond loopback, join tokens need its pinned URL.
        count: How many bots. By default 10, or one for each ticket.
        seconds: How long they all play, after the ramp.
        ramp_s: The time over which they join. By default fifty join a second.
        processes: By default one for each fifty bots, up to the number of cores.
        bot: Your subclass of tickwire.hosting.Bot, as module:Class. By default bots hold random controls.
        frame_rate: Updates of each bot a second.
        network: Make each bot's link worse: 4g, latency_ms=50,loss=0.05, or a trace.
        seed: For the bots' choices.
        options: For the game's on_login, such as team=red,level=3.
        code: On a server with many matches, the one to join. By default each bot asks for a quick match.
        settings: What that quick match must have, such as mode=blitz,rounds=3.
        tickets: The tickets of a reservation, with commas between.
        json: Print the report as one JSON object.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from tickwire.hosting import LoadTest, RandomBot, run_load_test

    refuse_flag("--token-secret", token_secret, "TICKWIRE_TOKEN_SECRET")
    login_options, wanted = _table("--options", options), _table("--settings", settings)
    reserved = tickets.replace(",", " ").split()
    test = LoadTest(
        load_game(game),
        url,
        count=len(reserved) or 10 if count is None else count,
        seconds=seconds,
        ramp_s=ramp_s,
        processes=processes,
        bot=load(bot) if bot else RandomBot,
        frame_rate=frame_rate,
        network=Network.parse(network) if network else None,
        seed=seed,
        options=login_options,
        tickets=reserved,
        code=code,
        settings=wanted,
        token_secret=os.environ.get("TICKWIRE_TOKEN_SECRET"),
    )
    logs.configure("warning")
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=test.ramp + test.seconds)
        report = run_load_test(
            test,
            lambda done_s, tally: bar.update(
                task,
                completed=done_s,
                description=f"{tally.playing}/{test.count} playing, {tally.failures.total()} failed"
                + f", {tally.queued} in a queue" * bool(tally.queued),
            ),
        )
    print(dumps(dataclasses.asdict(report)) if json else "\n".join(_lines(report)))
    return 1 if report.failures else 0


def _table(flag: str, text: str | None) -> dict[str, Any]:
    from tickwire.hosting import tables

    try:
        return tables.table(text) if text else {}
    except ConfigError as error:
        raise ConfigError(f"{flag} {error}") from None


def _lines(report: "Report") -> list[str]:
    processes = f"{report.processes} process{'es' if report.processes > 1 else ''}"
    lines = [f"{report.joined} of {report.bots} bots joined ({report.seconds:.1f} s, {processes})"]
    lines += [f"{count:6} failed  {logs.escape(reason)}" for reason, count in report.failures.items()]
    lines += report.advice
    if not report.joined:
        return lines
    lines += ["", f"{'ms':<12}{'p50':>9}{'p95':>9}{'p99':>9}{'max':>9}"]
    for name, times in (("join", report.join_ms), ("round trip", report.rtt_ms), ("server tick", report.tick_ms)):
        figures = "".join(f"{value:9g}" for value in dataclasses.astuple(times)) if times else "  not measured"
        lines.append(f"{name:<12}{figures}")
    lines.append("")
    if report.matches is not None:
        lines.append(f"matches     {report.matches}; {report.moves} moves, and {report.rejoins} rejoins as one ended")
    if report.tick_ms:
        lines.append(f"tick budget {report.tick_budget_ms:.1f} ms; {report.skipped_ticks} ticks skipped")
    down, up = report.down_bytes_per_bot_s / 1000, report.up_bytes_per_bot_s / 1000
    lines.append(f"each bot    {down:.2f} kB/s down, {up:.2f} kB/s up; {report.outages} outages in all")
    if report.late_frames > NOTABLY_LATE:
        lines.append(
            f"The bots themselves overran {report.late_frames:.0%} of their frames, which inflates the round trips. "
            "Use more --processes or machines, or a lower --frame-rate."
        )
    return lines


def register(app: App) -> None:
    app.command(bots)
