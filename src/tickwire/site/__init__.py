"""`tickwire site`: a game's client as a folder of static files, which runs it in a page under Pyodide.

Everything in a site is public. So nothing goes in because it happens to lie in the game's folder: `modules` takes what
the client imports, `contents` takes pictures, sounds and fonts, and the rest must be named.
"""

from tickwire.site.building import Site, build

__all__ = ["Site", "build"]
