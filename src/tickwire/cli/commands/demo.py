"""`tickwire demo`."""

import importlib
import pkgutil

from cyclopts import App

from tickwire import demos


def register(app: App) -> None:
    demo = App(name="demo", help="Play or watch a demo. With no name, it is the arena.")
    for module in pkgutil.iter_modules(demos.__path__):
        if module.name != "kit":
            demo.command(importlib.import_module(f"{demos.__name__}.{module.name}").main, name=module.name)
    demo.default(importlib.import_module(f"{demos.__name__}.arena").main)
    app.command(demo)
