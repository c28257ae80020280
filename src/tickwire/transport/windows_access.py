"""Who may read a file on Windows, where a mode such as 0o600 means nothing and a file takes its folder's access list.

Lists are written in Microsoft's Security Descriptor Definition Language. Only `secrecy` imports this, and only there.
"""

from __future__ import annotations

import ctypes
import functools
import msvcrt
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, LPWSTR

assert sys.platform == "win32"

_kernel, _security = (ctypes.WinDLL(name, use_last_error=True) for name in ("kernel32", "advapi32"))
_kernel.CreateFileW.restype = HANDLE

_OWN_TOKEN, _INVALID_HANDLE = HANDLE(-4), HANDLE(-1).value
_TOKEN_USER = _SDDL_REVISION = 1
_DACL, _PROTECTED_DACL = 4, 0x8000_0000
_READ, _WRITE, _SHARE_ALL = 0x8000_0000, 0x4000_0000, 7
_CREATE_NEW, _CREATE_ALWAYS, _OPEN_ALWAYS = 1, 2, 4
_LONGEST = 65536
"""No path has more characters, and no access list more bytes."""
_ALLOWS_ALL_USERS = re.compile(r"\(A;[^;]*;[^;]*;;;(WD|AU|BU|IU)\)|NO_ACCESS_CONTROL")
"""Everyone, Authenticated Users, Users or Interactive; or no list at all."""


class _Attributes(ctypes.Structure):
    _fields_ = [("size", DWORD), ("descriptor", LPVOID), ("is_inherited", BOOL)]


def create_private(path: str, flags: int) -> int:
    """As `os.open` with `O_CREAT`. Unlike there, and as on Unix, the file can be removed while it is open."""
    access = _WRITE | (_READ if flags & os.O_RDWR else 0)
    how = _CREATE_NEW if flags & os.O_EXCL else _CREATE_ALWAYS if flags & os.O_TRUNC else _OPEN_ALWAYS
    if "\0" in path:
        raise ValueError("embedded null character")
    with _private_descriptor() as descriptor:
        attributes = _Attributes(ctypes.sizeof(_Attributes), descriptor, False)
        handle = _kernel.CreateFileW(path, DWORD(access), _SHARE_ALL, byref(attributes), how, 0, None)
        _check(handle != _INVALID_HANDLE, path)
    return msvcrt.open_osfhandle(handle, flags & os.O_APPEND | os.O_NOINHERIT)


def make_private(path: str) -> None:
    with _private_descriptor() as descriptor:
        _check(_security.SetFileSecurityW(path, DWORD(_DACL | _PROTECTED_DACL), descriptor), path)


def is_open_to_all(path: str) -> bool:
    descriptor, text = ctypes.create_string_buffer(2 * _LONGEST), LPWSTR()
    _check(_security.GetFileSecurityW(path, _DACL, descriptor, len(descriptor), byref(DWORD())), path)
    describe = _security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    _check(describe(descriptor, _SDDL_REVISION, _DACL, byref(text), None))
    return _ALLOWS_ALL_USERS.search(_taken(text)) is not None


def path_of(descriptor: int) -> str:
    path = ctypes.create_unicode_buffer(_LONGEST)
    _check(_kernel.GetFinalPathNameByHandleW(HANDLE(msvcrt.get_osfhandle(descriptor)), path, len(path), 0))
    return path.value


@contextmanager
def _private_descriptor() -> Iterator[LPVOID]:
    """For this user, and for the system and administrators, who are what root is. Nothing is inherited."""
    descriptor, text = LPVOID(), f"D:P(A;;FA;;;{_user()})(A;;FA;;;SY)(A;;FA;;;BA)"
    parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(parse(text, _SDDL_REVISION, byref(descriptor), None))
    try:
        yield descriptor
    finally:
        _kernel.LocalFree(descriptor)


@functools.cache
def _user() -> str:
    """Not "the owner", who for an elevated process is a group that the same user is otherwise not in."""
    user, text = (LPVOID * 32)(), LPWSTR()  # A pointer to the user's id, with room for the id behind it.
    _check(_security.GetTokenInformation(_OWN_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), byref(DWORD())))
    _check(_security.ConvertSidToStringSidW(LPVOID(user[0]), byref(text)))
    return _taken(text)


def _taken(text: LPWSTR) -> str:
    value = text.value or ""
    _kernel.LocalFree(text)
    return value


def _check(has_worked: object, path: str | None = None) -> None:
    if not has_worked:
        code = ctypes.get_last_error()
        raise OSError(None, ctypes.FormatError(code).strip(), path, code)
