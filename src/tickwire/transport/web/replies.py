"""HTTP responses."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import BinaryIO

from websockets.datastructures import Headers
from websockets.http11 import Request, Response


@dataclass
class Reply:
    status: int
    body: BinaryIO
    """Read a piece at a time as the client takes it, and then closed."""
    size_bytes: int
    content_type: str
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, content: str | bytes, status: int = 200, content_type: str = "text/plain; charset=utf-8") -> Reply:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        return cls(status, io.BytesIO(data), len(data), content_type)

    def head(self) -> bytes:
        headers = {
            "Content-Type": self.content_type,
            "Content-Length": str(self.size_bytes),
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-cache",
            "Connection": "close",
        }
        return Response(self.status, HTTPStatus(self.status).phrase, Headers(headers | self.headers)).serialize()


def header(request: Request, name: str) -> str | None:
    """A repeated header is joined, as HTTP defines it."""
    return ", ".join(values) if (values := request.headers.get_all(name)) else None
