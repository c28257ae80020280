"""What tests do differently on Windows. Those that have no meaning on one system are marked `unix` or `windows`."""

import ctypes
import os
import re
import stat
import sys
from ctypes import byref, c_void_p, c_wchar_p

IS_WINDOWS = sys.platform == "win32"
_DACL, _FILE = 4, 1


def is_private(path):
    """Whether only its owner, and whoever runs the machine, may use the file."""
    if not IS_WINDOWS:
        return not stat.S_IMODE(os.stat(path).st_mode) & 0o077
    security, descriptor, text = ctypes.windll.advapi32, c_void_p(), c_wchar_p()
    assert not security.GetNamedSecurityInfoW(str(path), _FILE, _DACL, None, None, None, None, byref(descriptor))
    assert security.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, _DACL, byref(text), None)
    allowed = set(re.findall(r"\(A;[^)]*;([^;)]+)\)", text.value)) - {"SY", "BA"}
    return len(allowed) == 1 and re.fullmatch(r"S-1-5-21-.*|LA|OW", *allowed) is not None


def open_to_all(path):
    if IS_WINDOWS:
        security, descriptor = ctypes.windll.advapi32, c_void_p()
        text = "D:P(A;;FA;;;WD)"
        assert security.ConvertStringSecurityDescriptorToSecurityDescriptorW(text, 1, byref(descriptor), None)
        assert security.SetFileSecurityW(str(path), _DACL, descriptor)
    else:
        os.chmod(path, 0o666)
    assert not is_private(path)
