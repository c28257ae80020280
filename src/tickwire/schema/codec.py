"""Wire forms to bytes and back, as MessagePack."""

from typing import Any

import msgspec

from tickwire.errors import ProtocolError

pack = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode


def unpack(data: bytes | memoryview) -> Any:
    """Decode a peer's bytes. Arrays come back as lists; hand the result to a kind's `from_wire`."""
    try:
        return _decode(data)
    except (msgspec.DecodeError, RecursionError, ValueError, TypeError, OverflowError) as error:
        raise ProtocolError(f"a message is not valid MessagePack: {error}") from None
