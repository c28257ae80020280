"""Runs a load test's swarms in real time, in this process or in several."""

from __future__ import annotations

import contextlib
import multiprocessing
import multiprocessing.connection
import pickle
import signal
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from tickwire.beacon import BeaconClient
from tickwire.errors import ConfigError, TickwireError
from tickwire.hosting.load.plan import LoadTest
from tickwire.hosting.load.report import Report, Tally
from tickwire.hosting.load.swarm import Swarm
from tickwire.hosting.workload import AskTickTimes, TickTimes
from tickwire.transport import SystemPlatform

PROGRESS_S = 0.25
ASK_PATIENCE_S = 5.0
STOP_PATIENCE_S = 10.0

Progress = Generator[tuple[float, Tally], None, None]
"""Seconds since the start, and the counts so far."""


def run_load_test(
    test: LoadTest, on_progress: Callable[[float, Tally], object] = lambda seconds, tally: None
) -> Report:
    """Block until the test is over. Ctrl+C ends it early, and there is still a report."""
    tallies = [Tally() for _ in test.shares]
    progress = _here(test, test.shares[0], tallies) if len(tallies) == 1 else _in_processes(test, tallies)
    seconds = 0.0
    before: Future[TickTimes | None] | None = None
    with ThreadPoolExecutor(1) as background:
        with contextlib.closing(progress), contextlib.suppress(KeyboardInterrupt):
            for seconds, tally in progress:
                if before is None and seconds >= test.ramp and tally.joined:
                    before = background.submit(_ask_tick_times, test.url)
                on_progress(seconds, tally)
        first = before.result() if before else None
    report = Report.of(Tally.sum(tallies), seconds, len(tallies))
    last = _ask_tick_times(test.url) if first else None
    return report.with_ticks(first, last) if first and last else report


def _ask_tick_times(url: str) -> TickTimes | None:
    with contextlib.suppress(TickwireError), BeaconClient(url) as beacon:
        return beacon.wait(beacon.ask(AskTickTimes()), ASK_PATIENCE_S)
    return None


def _here(test: LoadTest, numbers: range, tallies: list[Tally]) -> Progress:
    swarm = Swarm(test, numbers, SystemPlatform)
    tallies[0] = tally = swarm.tally
    began, told_at, frame_s = time.perf_counter(), 0.0, 1 / test.frame_rate
    with contextlib.closing(swarm):
        while not swarm.finished:
            now = time.perf_counter() - began
            swarm.frame(now)
            spare_s = now + frame_s - (time.perf_counter() - began)
            tally.frames += 1
            tally.late_frames += spare_s < 0
            if now - told_at >= PROGRESS_S or swarm.finished:
                told_at = now
                yield now, tally
            time.sleep(max(spare_s, 0.0))


def _in_processes(test: LoadTest, tallies: list[Tally]) -> Progress:
    try:
        pickle.dumps(test)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ConfigError(
            f"to run in several processes, define the game and the bot at a module's top: {error}"
        ) from None
    context, processes = multiprocessing.get_context("spawn"), []
    pipes: dict[Any, int] = {}
    for index, numbers in enumerate(test.shares):
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=_work, args=(test, numbers, theirs), daemon=True))
        processes[-1].start()
        theirs.close()
        pipes[ours] = index

    def tell(word: str) -> None:
        for pipe in pipes:
            with contextlib.suppress(OSError):
                pipe.send(word)

    def hear(ready: list[Any]) -> None:
        for pipe in ready:
            try:
                tallies[pipes[pipe]] = pipe.recv()
            except (EOFError, OSError):
                del pipes[pipe]
                pipe.close()

    try:
        hear(list(pipes))  # Each says when it has imported the game, so that they ramp up together.
        tell("go")
        began = time.perf_counter()
        while pipes:
            hear(multiprocessing.connection.wait(pipes, PROGRESS_S))
            yield min(time.perf_counter() - began, test.ramp + test.seconds), Tally.sum(tallies)
    finally:
        tell("stop")
        while pipes and (ready := multiprocessing.connection.wait(pipes, STOP_PATIENCE_S)):
            hear(ready)
        for index, (process, tally) in enumerate(zip(processes, tallies, strict=True)):
            process.join(0 if index in pipes.values() else STOP_PATIENCE_S)
            process.kill()
            process.join()
            if process.exitcode:
                lost = len(test.shares[index]) - tally.failures.total()
                tally.failures[f"crashed: a bot process ended with code {process.exitcode}"] += max(lost, 1)


def _work(test: LoadTest, numbers: range, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl+C too, and ends the test in order.
    tallies = [Tally()]
    with contextlib.suppress(EOFError, BrokenPipeError):  # The parent is gone.
        pipe.send(tallies[0])
        if pipe.recv() == "go":
            with contextlib.closing(_here(test, numbers, tallies)) as progress:
                for _, tally in progress:
                    pipe.send(tally)
                    if pipe.poll():
                        pipe.recv()
                        break
        pipe.send(tallies[0])
