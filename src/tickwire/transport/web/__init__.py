"""The transports that browsers speak: WebSocket (`ws://`, `wss://`) and WebTransport (`wt://`).

Options go in the URL's query, percent-encoded. A Python `Client` can use any of a server's `urls` as it is.

- `static=FOLDER`, on `ws` and `wss`, serves that folder on the same port, with `index.html` for a folder.
  `/tickwire.js` and `/tickwire.json` are the server's own. There is no compression, and no ranges or keep-alive.
- `origins=A,B` lists the pages that may connect, such as `https://example.com`, or is `*`. Without it, they are those
  from the host name that was dialled, on any port; on a loopback listener, only loopback pages. Programs other than
  browsers send no origin, and are let in.
- `cert=FILE` and `cert_key=FILE`, on `wss` and `wt`, are a PEM chain and its key, which may be in the same file. They
  are read again each minute, so a renewal needs no restart.
- `proxies=A,B`, on `ws` and `wss`, lists the addresses or networks of your reverse proxies, such as `10.0.0.0/8`. Only
  their `X-Forwarded-For` is believed. `login.address.host` is then the last address in it that is not a listed proxy's,
  but the port is always that of whatever connected. The log warns once when a private address that is not listed sends
  that header. For WebTransport, a page dials that port directly, under the same host name.
- `ca=FILE` makes a Python client trust this authority in place of the usual ones, which are the system's on `wss://`
  and Mozilla's on `wt://`.

**Certificates.** Without `cert`, a listener makes its own, and its URL in `server.urls` ends in `#key=` and that
certificate's hash. For WebTransport it lasts 13 days, and is replaced after 11. A page is given the hash each time that
it dials, so local play needs no set-up, but a Python client needs the new URL. A hash that came over plain HTTP proves
no more than the page did. Browsers cannot pin a certificate for `wss://`, and show a warning. The server sends the
WebTransport setting that Safari is reported to need.

**Withheld files.** Even with `static=.`, these get a 404, and a warning in the log:

- Names that start with a dot, links that lead outside the folder, and `*.key`, `*.env`, `*.p12`, `*.pfx` and `*.log`.
- The config, the `url_file` and the server's log, which are known by which file they are, or by their content.
- Key files, PEM private keys, saves, replays and other SQLite databases, which are known by their content.
- A file that holds one of this server's secrets, or sets another server's, as a script, a Dockerfile, a systemd unit or
  a Kubernetes manifest may.
- Python code, which is known by its name or by an import of `tickwire`.

The content that counts is the first 64 KiB, so a copy or a link under another name is withheld too.

**Refused connections.** Each of these ends only its own connection:

- A wrong origin, a request over 32 KiB, or one that is not an upgrade, a file or valid HTTP: at once, with a status.
- A WebSocket message over 1,232 bytes: at its header, with the code 1009.
- A WebTransport stream: at once.
- A TLS or HTTP handshake that stalls: after 5 s.
- A link that never says hello, or a download that stalls: after 10 s.
- The oldest connection in one of those stages, once it has more than 256.

On WebSocket nothing is resent on a timer. The server sends only what the client keeps up with acknowledging, so a slow
reader gets newer state and not a backlog.
"""

from tickwire.transport.web.links import CLIENT_FOLDER, page_url, web_urls

__all__ = ["CLIENT_FOLDER", "page_url", "web_urls"]
