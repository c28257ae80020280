"""The flat C API that Valve's GameNetworkingSockets and the Steamworks library share, through ctypes."""

from __future__ import annotations

import atexit
import ctypes
import functools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

from tickwire.errors import MissingDependencyError, TransportError

LIBRARY_VARIABLE = "TICKWIRE_GNS_LIBRARY"

CONNECTING, FINDING_ROUTE, CONNECTED = 1, 2, 3
UNAUTHENTICATED = 1
STEAM_ID = 16
OK = 1
NO_NAGLE, RELIABLE, USE_CURRENT_THREAD = 1, 8, 16

_INT32, _POINTER = 1, 5
_SEND_RATE_MIN, _SEND_RATE_MAX, _PACKET_BYTES, _ON_STATUS_CHANGED = 10, 11, 32, 201
# The library sends at one fixed rate, 256 KiB/s unless told otherwise. tickwire finds the link's rate by itself.
_RATE_BYTES_S = 64 * 1024 * 1024
PACKET_BYTES = 1200
PAYLOAD_BYTES = PACKET_BYTES - 100

_OPEN_SOURCE_ACCESSOR = "SteamAPI_SteamNetworkingSockets_v009"
_USER_ACCESSORS = [f"SteamAPI_SteamNetworkingSockets_SteamAPI_v{n:03}" for n in (13, 12, 11, 9)]
_SERVER_ACCESSORS = [f"SteamAPI_SteamGameServerNetworkingSockets_SteamAPI_v{n:03}" for n in (13, 12, 11, 9)]


class _Packed(ctypes.Structure):
    _layout_ = "ms"
    _pack_ = 1


class IpAddress(_Packed):
    _fields_ = [("ipv6", c_uint8 * 16), ("port", c_uint16)]


class Identity(_Packed):
    _fields_ = [("type", c_int32), ("size", c_int32), ("steam_id", c_uint64), ("_rest", c_uint8 * 120)]


class ConnectionInfo(_Packed):
    _fields_ = [
        ("identity", Identity),
        ("user_data", c_int64),
        ("listen_socket", c_uint32),
        ("address", IpAddress),
        ("_routing", c_uint8 * 10),
        ("state", c_int32),
        ("end_reason", c_int32),
        ("_texts", c_char * 256),
        ("flags", c_int32),
        ("_reserved", c_uint32 * 63),
    ]


class Message(ctypes.Structure):
    """Only the head of it: the library allocates these."""

    _fields_ = [("data", c_void_p), ("size", c_int32), ("connection", c_uint32)]


class _Value(ctypes.Union):
    _fields_ = [("int32", c_int32), ("int64", c_int64), ("pointer", c_void_p)]


class Option(ctypes.Structure):
    _fields_ = [("name", c_int32), ("type", c_int32), ("value", _Value)]


_StatusCallback = ctypes.CFUNCTYPE(None, POINTER(c_uint32))  # The connection is the first member of its argument.


class Sockets:
    """One `ISteamNetworkingSockets`. A process has one of each, so all its transports share this."""

    def __init__(self, library: Any, interface: int, is_steamworks: bool) -> None:
        self.is_steamworks = is_steamworks

        def method(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
            function = getattr(library, f"SteamAPI_ISteamNetworkingSockets_{name}")
            function.restype, function.argtypes = result, [c_void_p, *arguments]
            return functools.partial(function, interface)

        handle, options = c_uint32, (c_int32, POINTER(Option))
        self.listen_ip = method("CreateListenSocketIP", handle, POINTER(IpAddress), *options)
        self.connect_ip = method("ConnectByIPAddress", handle, POINTER(IpAddress), *options)
        self.listen_p2p = method("CreateListenSocketP2P", handle, c_int32, *options)
        self.connect_p2p = method("ConnectP2P", handle, POINTER(Identity), c_int32, *options)
        self.accept = method("AcceptConnection", c_int32, handle)
        self.close_connection = method("CloseConnection", c_bool, handle, c_int32, c_char_p, c_bool)
        self.create_poll_group = method("CreatePollGroup", handle)
        self.destroy_poll_group = method("DestroyPollGroup", c_bool, handle)
        self.join_poll_group = method("SetConnectionPollGroup", c_bool, handle, handle)
        self.send = method("SendMessageToConnection", c_int32, handle, c_char_p, c_uint32, c_int32, c_void_p)
        self.receive = method("ReceiveMessagesOnPollGroup", c_int32, handle, POINTER(POINTER(Message)), c_int32)
        self.get_identity = method("GetIdentity", c_bool, POINTER(Identity))
        self._close_listener = method("CloseListenSocket", c_bool, handle)
        self._get_info = method("GetConnectionInfo", c_bool, handle, POINTER(ConnectionInfo))
        self._run_callbacks = method("RunCallbacks", None)
        self.release = library.SteamAPI_SteamNetworkingMessage_t_Release
        self.release.restype, self.release.argtypes = None, [POINTER(Message)]

        # The callback may also run from the game's own SteamAPI_RunCallbacks, so it only takes a note.
        self._changed: deque[int] = deque()
        self._callback = _StatusCallback(lambda change: self._changed.append(change[0]))
        self._by_listener: dict[int, dict[int, None]] = {}
        self._lock = threading.Lock()

    def options(self, is_listener: bool) -> tuple[int, Any]:
        numbers = {_SEND_RATE_MIN: _RATE_BYTES_S, _SEND_RATE_MAX: _RATE_BYTES_S, _PACKET_BYTES: PACKET_BYTES}
        options = [Option(name, _INT32, _Value(int32=value)) for name, value in numbers.items()]
        if is_listener:
            options.append(Option(_ON_STATUS_CHANGED, _POINTER, _Value(pointer=ctypes.cast(self._callback, c_void_p))))
        return len(options), (Option * len(options))(*options)

    def info(self, connection: int) -> ConnectionInfo:
        """All zeros for a connection that is gone."""
        info = ConnectionInfo()
        return info if self._get_info(connection, info) else ConnectionInfo()

    def changed(self, listener: int) -> list[int]:
        """The listener's connections whose state has changed since the last call."""
        with self._lock:
            self._run_callbacks()
            while self._changed:
                connection = self._changed.popleft()
                if owner := self.info(connection).listen_socket:
                    self._by_listener.setdefault(owner, {})[connection] = None
            return list(self._by_listener.pop(listener, ()))

    def close_listener(self, listener: int) -> None:
        with self._lock:
            self._close_listener(listener)
            self._by_listener.pop(listener, None)


_opened: dict[tuple[str, int], Sockets] = {}
_opening = threading.Lock()


def open_sockets(is_server: bool) -> Sockets:
    """The interface of the library that `TICKWIRE_GNS_LIBRARY` names."""
    path = os.environ.get(LIBRARY_VARIABLE, "")
    with _opening:
        library = _load(path)
        is_steamworks = not hasattr(library, _OPEN_SOURCE_ACCESSOR)
        if is_steamworks:
            interface = _first_interface(library, (_SERVER_ACCESSORS if is_server else []) + _USER_ACCESSORS)
        else:
            interface = _first_interface(library, [_OPEN_SOURCE_ACCESSOR]) or _start(library)
        if not interface:
            raise TransportError("Steam is not started: call SteamAPI_Init, or SteamGameServer_Init, before using it")
        if (path, interface) not in _opened:
            _opened[path, interface] = Sockets(library, interface, is_steamworks)
        return _opened[path, interface]


@functools.cache
def _load(path: str) -> Any:
    example = {"win32": "steam_api64.dll", "darwin": "libsteam_api.dylib"}.get(sys.platform, "libsteam_api.so")
    advice = f"set {LIBRARY_VARIABLE} to the path of a GameNetworkingSockets build, or of the Steamworks {example}"
    if not path:
        raise MissingDependencyError(f"steam:// needs Valve's library: {advice}")
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise MissingDependencyError(f"cannot load Valve's library ({error}): {advice}") from None
    if not any(hasattr(library, name) for name in (_OPEN_SOURCE_ACCESSOR, *_USER_ACCESSORS)):
        raise MissingDependencyError(f"{path} has no known version of ISteamNetworkingSockets: {advice}")
    return library


def _first_interface(library: Any, accessors: list[str]) -> int:
    for name in accessors:
        if hasattr(library, name):
            accessor = getattr(library, name)
            accessor.restype = c_void_p
            if interface := accessor():
                return int(interface)
    return 0


def _start(library: Any) -> int:
    """The open-source library is ours to start. Steamworks is the game's, which has the app id."""
    why = ctypes.create_string_buffer(1024)
    library.GameNetworkingSockets_Init.restype = c_bool
    if not library.GameNetworkingSockets_Init(None, why):
        raise TransportError(f"GameNetworkingSockets did not start: {why.value.decode(errors='replace')}")
    atexit.register(library.GameNetworkingSockets_Kill)  # Its thread must stop before its statics are destroyed.
    return _first_interface(library, [_OPEN_SOURCE_ACCESSOR])
