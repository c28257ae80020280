"""RPCs, requests and messages: what they are declared with, and how each side sends and runs them.

This package makes *letters*, each one call, message or reply as bytes. Replication carries them, on the stream that
also has spawns and despawns, and that one order is what keeps a call within the lives of the actors that it names.

- Arguments are checked at the call, and again on arrival. Nothing that a peer sends is trusted.
- A letter is made for each recipient, since a reference to an actor that it may not see must be None.
- Every request ends: with its result, with `Refused`, or with `RequestFailed`.
"""

from tickwire.calls.declaring import Call, Route, call_of, rpc
from tickwire.calls.dispatcher import Audience, Recipient, RpcDispatcher
from tickwire.calls.handlers import on_message
from tickwire.calls.receiver import Received, RpcReceiver
from tickwire.calls.sender import RpcSender

__all__ = [
    "Audience",
    "Call",
    "Received",
    "Recipient",
    "Route",
    "RpcDispatcher",
    "RpcReceiver",
    "RpcSender",
    "call_of",
    "on_message",
    "rpc",
]
