"""A client that sees 50 moving actors, in Chromium, beside the same client interpreted on the desktop.

python -m benchmarks.page PYODIDE_FOLDER
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import tickwire as tw
from benchmarks.page import swarm
from tickwire.site import build
from tickwire.transport.web import page_url

ON_THE_DESKTOP = "import asyncio, sys; from benchmarks.page import swarm; print(asyncio.run(swarm.main(sys.argv[1])))"


def in_chromium(url: str) -> tuple[str, float]:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_default_timeout(300_000)
        began = time.perf_counter()
        page.goto(url)
        page.wait_for_function("globalThis.pyodide && !document.querySelector('progress')", polling=100)
        start_s = time.perf_counter() - began
        page.wait_for_function("document.querySelector('button')", polling=500)
        return page.inner_text("#tickwire-status div"), start_s


def main(pyodide: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = build(Path(swarm.__file__), "main", Path(folder), pyodide=Path(pyodide), include=(), page=None)
        with tw.ServerProcess(swarm.Swarm, f"ws://127.0.0.1:0?static={folder}") as server:
            in_page, start_s = in_chromium(page_url(server.urls))
            command = [sys.executable, "-c", ON_THE_DESKTOP, server.urls[0]]
            on_desktop = subprocess.check_output(command, env=os.environ | {"TICKWIRE_INTERPRETED": "1"}, text=True)
    print("| Client | Update, mean | Median | 99th percentile | Reading 50 drawn positions |\n|---|--:|--:|--:|--:|")
    for name, line in ("Chromium", in_page), ("desktop, interpreted", on_desktop):
        print(f"| {name} | " + " | ".join(f"{figure} ms" for figure in line.split()[1:]) + " |")
    print(f"\nThe site has {site.size_bytes / 1e6:.1f} MB, and started in {start_s:.1f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
