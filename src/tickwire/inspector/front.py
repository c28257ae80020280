"""The inspector's port, which a server has one of however many matches it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tickwire.errors import UsageError
from tickwire.inspector.errands import Errands

if TYPE_CHECKING:
    from tickwire.inspector.subjects import Subject
    from tickwire.inspector.web import Site


class Front:
    def __init__(self, find: Callable[[str], Subject | None]) -> None:
        """`find` takes what a request gave as `match=`, which is empty for the server itself."""
        self._find = find
        self.errands = Errands()
        self._site: Site | None = None

    def listen(self, host: str, ports: Sequence[int], token: str | None, controls: bool) -> None:
        """On the first of `ports` that is free."""
        # Imported here, so that a server with no page loads no web server.
        from tickwire.inspector import page
        from tickwire.inspector.api import Api
        from tickwire.inspector.web import Site

        self._site = Site(host, ports, token, Api(self._find, self.errands, controls).answer, front_page=page.response)

    @property
    def url(self) -> str:
        if self._site is None:
            raise UsageError("this inspector has no page, because it was made with serve=False")
        return self._site.url

    def close(self) -> None:
        self.errands.close()
        if self._site is not None:
            self._site.close()
