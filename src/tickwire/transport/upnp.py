"""Asking the home's router, by UPnP, to pass one UDP port on to this machine.

Each mapping has a thread, which finds the router and renews a short lease. So the mapping of a game that has crashed
goes by itself. A router that grants only permanent mappings is left alone.
"""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import secrets
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from tickwire.errors import MissingDependencyError
from tickwire.logs import get_logger
from tickwire.transport.hosts import ip_of

try:
    import aiohttp
    from async_upnp_client.client import UpnpRequester, UpnpService
    from async_upnp_client.client_factory import UpnpFactory
    from async_upnp_client.const import HttpRequest, HttpResponse
    from async_upnp_client.exceptions import UpnpActionError, UpnpError
    from async_upnp_client.search import SsdpSearchListener
except ImportError:
    raise MissingDependencyError("map_port=True needs async-upnp-client: pip install 'tickwire[upnp]'") from None

LEASE_S = 120
RENEW_S = 40.0
"""Also how often a router is looked for, while there is none."""
SEARCHES = 3
SEARCH_S = 1
REQUEST_S = 3.0
EXIT_S = 2.0
"""How long the program's end waits for a mapping to be removed."""
PORT_TRIES = 4
MAX_REPLY_BYTES = 256 * 1024
_GATEWAY = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"
"""Routers of version 2 answer to it too."""
_PORT_IS_TAKEN = 718
_log = get_logger("tickwire.transport")


class UpnpMapping:
    def __init__(self, port: int, own_address: Callable[[], str]) -> None:
        self.outside_port: int | None = None
        self._port, self._own_address = port, own_address
        self._asked: tuple[UpnpService, int] | None = None
        """What the router may hold, even if its answer has not come."""
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(None, self._run, "tickwire upnp", daemon=True)
        atexit.register(self._finish)
        self._thread.start()

    def close(self) -> None:
        """It does not wait for the router."""
        with contextlib.suppress(RuntimeError):  # The thread has ended.
            self._loop.call_soon_threadsafe(self._closing.set)

    def _finish(self) -> None:
        self.close()
        self._thread.join(EXIT_S)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._live())
        atexit.unregister(self._finish)

    async def _live(self) -> None:
        keeping = asyncio.create_task(self._keep())
        await self._closing.wait()
        keeping.cancel()
        self.outside_port = None
        if self._asked is not None:
            with contextlib.suppress(Exception):  # The lease will run out.
                await _call(*self._asked, "DeletePortMapping")

    async def _keep(self) -> None:
        fault = ""
        while True:
            try:
                await self._renew(self._own_address())
            except Exception as error:  # Whatever a device on the network has sent, the game goes on without it.
                self.outside_port = None
                if fault != (fault := str(error) or type(error).__name__):
                    _log.info("the router has mapped no port: %s", fault)
            await asyncio.sleep(RENEW_S)

    async def _renew(self, address: str) -> None:
        # Found anew after a failure, since a router that has restarted may be at another URL.
        router = self._asked[0] if self._asked and self.outside_port else await _find_router(address)
        # Not the port's own number, for which the router may already have entries that lead elsewhere.
        ports = [49_152 + secrets.randbelow(16_384) for _ in range(PORT_TRIES)]
        for port in [self._asked[1], *ports] if self._asked else ports:
            self._asked = router, port
            try:
                await _call(
                    router,
                    port,
                    "AddPortMapping",
                    NewInternalPort=self._port,
                    NewInternalClient=address,
                    NewEnabled=True,
                    NewPortMappingDescription="tickwire",
                    NewLeaseDuration=LEASE_S,
                )
            except UpnpActionError as error:
                self._asked = None
                if error.error_code != _PORT_IS_TAKEN:
                    raise
            else:
                if self.outside_port != port:
                    _log.info("the router passes its UDP port %d on to this game", port)
                self.outside_port = port
                return
        raise UpnpError("every port that was tried is taken")


async def _call(router: UpnpService, port: int, action: str, **more: Any) -> None:
    await router.action(action).async_call(NewRemoteHost="", NewExternalPort=port, NewProtocol="UDP", **more)


async def _find_router(address: str) -> UpnpService:
    found: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    def on_answer(headers: Any) -> None:
        sender, location = ip_of(headers["_host"]), headers.get("location", "")
        with contextlib.suppress(ValueError):
            if sender and sender.is_private and urlsplit(location).hostname == str(sender) and not found.done():
                found.set_result(location)

    search = SsdpSearchListener(callback=on_answer, source=(address, 0), timeout=SEARCH_S, search_target=_GATEWAY)
    await search.async_start()
    try:
        for _ in range(SEARCHES):
            search.async_search()
            if (await asyncio.wait([found], timeout=SEARCH_S))[0]:
                break
        else:
            raise UpnpError("none answers to UPnP")
    finally:
        search.async_stop()
    requester = _Requester(urlsplit(found.result()).hostname)
    device = await UpnpFactory(requester, non_strict=True).async_create_device(found.result())
    able = [service for service in device.all_services if service.has_action("AddPortMapping")]
    # A DSL router lists a connection of each kind, of which one is in use.
    for service in able[:-1]:
        with contextlib.suppress(UpnpError, KeyError):
            if (await service.action("GetStatusInfo").async_call())["NewConnectionStatus"] == "Connected":
                return service
    if not able:
        raise UpnpError("the one that answers does not map ports")
    return able[-1]


class _Requester(UpnpRequester):
    """Any device at home may answer the search. The library's own requester would go wherever that one pointed it."""

    def __init__(self, host: str | None) -> None:
        self._host = host

    async def async_http_request(self, http_request: HttpRequest) -> HttpResponse:
        method, url, headers = http_request.method, http_request.url, http_request.headers
        if urlsplit(url).hostname != self._host:
            raise UpnpError("the one that answers points to another machine")
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(REQUEST_S)) as session,
            session.request(method, url, headers=headers, data=http_request.body, allow_redirects=False) as reply,
        ):
            body = b""
            async for chunk in reply.content.iter_any():
                if len(body := body + chunk) > MAX_REPLY_BYTES:
                    raise UpnpError("its reply is too long")
            return HttpResponse(reply.status, reply.headers, body.decode(errors="replace"))
