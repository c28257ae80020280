"""The transports that browsers speak: WebSocket (`ws://`, `wss://`) and WebTransport (`wt://`)."""

from tickwire.transport.web.links import CLIENT_FOLDER, page_url, web_urls

__all__ = ["CLIENT_FOLDER", "page_url", "web_urls"]
