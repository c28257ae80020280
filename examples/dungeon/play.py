"""Emberdeep, a dungeon for up to four friends."""

import argparse
import os
from pathlib import Path

import pygame
from emberdeep.connection import Gateway
from emberdeep.profile import Profile
from emberdeep.screens.joining import Joining
from emberdeep.screens.menu import Title
from emberdeep.window import Window, open_window

import tickwire as tw

RELAY = os.environ.get("EMBERDEEP_RELAY")  # Before you ship, put here the URL that `tickwire relay` prints.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--relay", default=RELAY, metavar="URL", help="the relay that gives out codes")
    parser.add_argument("--listen", nargs="+", default=Gateway.listen, metavar="URL", help="where a host listens")
    parser.add_argument("--network", type=tw.Network.parse, help="play on a worse link, such as 4g or bad")
    parser.add_argument("--folder", type=Path, help="where your name and saved run are kept")
    parser.add_argument("--join", metavar="URL", help="join this server, with no menu")
    options = parser.parse_args()

    surface = open_window()
    profile = Profile(options.folder or Path(pygame.system.get_pref_path("tickwire", "emberdeep")))
    gateway = Gateway(profile, options.relay, options.listen, options.network)
    first = Joining(gateway.join(options.join), leave=print) if options.join else Title(gateway, surface)
    Window(surface, first).run()


if __name__ == "__main__":
    main()
