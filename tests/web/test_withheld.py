"""A served folder gives away none of the server's own files."""

import http.client
import logging
import os
import py_compile
import secrets
import shutil
import threading
from contextlib import closing, contextmanager

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

import tickwire as tw
from tests.arena import Arena
from tickwire.hosting import Config, JoinTokens, host
from tickwire.hosting.operating import publish
from tickwire.replay import Recorder
from tickwire.transport import Url
from tickwire.transport.web import web_urls

PUBLIC = {
    "index.html": "<pre>\nimport tickwire as tw\n</pre><p>Set token_secret = ... on the server.",
    "main.js": 'import tickwire from "./tickwire.js";\nconst key = "w";\n',
    "levels.toml": 'key = "brass"\nname = "dunes"\n',
    "servers.json": f'["udp://example.com:7777#key={"ab" * 32}"]',
    "happy.png": "\x89PNG",
    "dialog.txt": "hello",
    "keyboard.key.js": "code",
    "empty.txt": "",
    "hosting.txt": "Set TICKWIRE_TOKEN_SECRET, TICKWIRE_RESERVE_SECRET and TICKWIRE_KEY before you start the server.",
    "hosting.html": "<code>TICKWIRE_TOKEN_SECRET=$(openssl rand -hex 32)</code>, TICKWIRE_KEY_FILE=/srv/a/server.key",
}


@contextmanager
def running(server):
    """Gives the names in a folder that can be downloaded."""

    def is_served(name):
        with closing(http.client.HTTPConnection("127.0.0.1", Url.parse(server.urls[0]).port, timeout=60)) as link:
            link.request("GET", f"/{name}")
            return link.getresponse().status == 200

    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield lambda folder: {name for name in os.listdir(folder) if is_served(name)}
    finally:
        server.stop()
        thread.join()


@pytest.fixture
def folder(tmp_path):
    for name, text in PUBLIC.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_the_servers_files_are_withheld_under_any_name(folder, caplog):
    secret = secrets.token_hex(16)
    (folder / "game.py").write_text("import tickwire as tw\n")
    py_compile.compile(folder / "game.py", folder / "game.pyc")
    (folder / ".env").write_text(f"TICKWIRE_TOKEN_SECRET={secret}")
    (folder / "settings").write_text(
        'listen = "ws://127.0.0.1:0"\nstatic = "."\nkey_file = "identity"\nrecord = "match"'
    )
    server = host(Arena(), Config.load(folder / "settings", {"TICKWIRE_TOKEN_SECRET": secret}))
    publish(server.pinned_urls, folder / "urls")
    with running(server) as served:
        for number, name in enumerate(sorted(set(os.listdir(folder)) - set(PUBLIC))):
            if not name.endswith(("-wal", "-shm", "-journal")):
                (folder / f"{number}-link.txt").symlink_to(name)
                os.link(folder / name, folder / f"{number}-hard.txt")
                shutil.copy(folder / name, folder / f"{number}-copy.txt")
        assert served(folder) == set(PUBLIC)
        (folder / "settings").rename(folder / "renamed")
        (folder / "settings").write_text("# Edited since the start.")
        assert served(folder) == set(PUBLIC)
    assert caplog.text.count("identity was asked for, and is not served") == 1


def test_what_other_servers_left_is_withheld(folder):
    other = secrets.token_hex(32)
    tw.Server(Arena(), "udp://127.0.0.1:0", services=[Recorder(folder / "yesterday.bin")]).run(0.05)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "tls.txt").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
    (folder / "windows.toml").write_text(f'Token-Secret = "{other}"', encoding="utf-16")
    for name, text in {
        "staging.toml": f'map = "a"\nkey = "{other}"\n',
        "match.json": f'{{"pid": 1, "reserve_secret": "{other}"}}',
        "start.sh": f"export TICKWIRE_KEY={other}\n",
        "start.bat": f'set "TICKWIRE_TOKEN_SECRET={other}"\r\n',
        "setx.bat": f'setx TICKWIRE_INSPECT_TOKEN "{other}"',
        "start.ps1": f"[Environment]::SetEnvironmentVariable('TICKWIRE_KEY', '{other}')",
        "default.sh": f": ${{TICKWIRE_TOKEN_SECRET:-{other}}}",
        "Dockerfile": f"ENV TICKWIRE_RESERVE_SECRET {other}",
        "game.service": 'Environment="TICKWIRE_TOKEN_SECRET=correct horse battery staple, twice over"',
        "game.plist": f"<key>TICKWIRE_KEY</key>\n  <string>{other}</string>",
        "pod.yaml": f"env:\n          - name: TICKWIRE_TOKEN_SECRET\n            value: {other}",
        "job.yaml": f"env:\n- value: {other}\n  name: TICKWIRE_TOKEN_SECRET",
        "task.json": f'{{"name": "TICKWIRE_TOKEN_SECRET", "value": "{other}"}}',
        "secret.yaml": "apiVersion: v1\nkind: Secret\ndata:\n  signing: aHVudGVyMg==",
        "old-identity": f"tickwire-secret-key-1 {other}\n",
        "production.env": "PASSWORD=1",
        "RULES.PY": "damage = 3",
        "rules.py~": "damage = 3",
        "server.log.1": "text",
        "output": "2026-01-02 03:04:05,678 INFO tickwire.session: ada joined\n",
    }.items():
        (folder / name).write_text(text)
    with running(tw.Server(Arena(), *web_urls(port=0, static=folder)[:1])) as served:
        assert served(folder) == set(PUBLIC)


def test_secrets_that_a_program_reads_by_itself_are_withheld(folder):
    key, secret = secrets.token_bytes(32), secrets.token_urlsafe(32)
    (folder / "raw").write_bytes(key)
    (folder / "hex").write_text(key.hex().upper())
    (folder / "shared.txt").write_text(f"{secret}\n")
    with closing(logging.FileHandler(folder / "events")) as handler:
        logging.getLogger().addHandler(handler)
        server = tw.Server(Arena(), *web_urls(port=0, static=folder)[:1], key=key, services=[JoinTokens(secret)])
        try:
            with running(server) as served:
                assert served(folder) == set(PUBLIC)
        finally:
            logging.getLogger().removeHandler(handler)
