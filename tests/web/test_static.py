import os
import random

import pytest

from tickwire.transport.web import CLIENT_FOLDER


@pytest.fixture
def site(bench, tmp_path):
    site = tmp_path / "site"
    files = {
        "site/index.html": "home",
        "site/main.js": "code",
        "site/café menu.txt": "soup",
        "site/levels/index.html": "levels",
        "site/bare/file.txt": "file",
        "site/.env": "secret",
        "site/.git/config": "secret",
        "site-private/key.txt": "secret",
        "outside.txt": "secret",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    links = {"alias.js": "main.js", "out.txt": "../outside.txt", "up": "..", "env": ".env", "loop": "loop"}
    for name, target in links.items():
        (site / name).symlink_to(target)
    os.mkfifo(site / "pipe")
    bench.serve(f"ws://127.0.0.1:0?static={site}")
    return site


def test_files_are_served_with_their_types(bench, site):
    for path, body, kind in (
        ("/", b"home", "text/html"),
        ("/?name=ada", b"home", "text/html"),
        ("/main.js", b"code", "text/javascript"),
        ("/alias.js", b"code", "text/javascript"),
        ("/caf%C3%A9%20menu.txt", b"soup", "text/plain"),
        ("/levels/", b"levels", "text/html"),
        ("/tickwire.js", (CLIENT_FOLDER / "tickwire.js").read_bytes(), "text/javascript"),
    ):
        answer = bench.get(path)
        assert (answer.status, answer.body, answer.headers["Content-Type"].partition(";")[0]) == (200, body, kind)
    assert bench.get("//levels?x=1").headers["Location"] == "/levels/?x=1"


def test_nothing_outside_the_folder_or_hidden_in_it_is_served(bench, site):
    paths = [
        *("/../outside.txt", "/%2e%2e/outside.txt", "/..%2foutside.txt", "/levels/../../outside.txt"),
        *("/..\\outside.txt", "/%5c..%5coutside.txt", "/../site-private/key.txt", "../outside.txt"),
        *(f"/{site.parent}/outside.txt", f"{site.parent}/outside.txt", "/C:/outside.txt", "/main.js::$DATA"),
        *("/out.txt", "/up/outside.txt", "/up/site-private/key.txt", "/env", "/.env", "/.git/config", "/%2eenv"),
        *("/loop", "/pipe", "/bare/", "/main.js%00", "/%ff%fe", "/" + "a" * 5000, "/missing"),
    ]
    assert {path: bench.get(path).status for path in paths} == dict.fromkeys(paths, 404)


def test_head_and_an_unchanged_file_have_no_body(bench, site):
    head = bench.get("/main.js", "HEAD")
    assert (head.status, head.headers["Content-Length"], head.body) == (200, "4", b"")
    cached = {"If-None-Match": head.headers["ETag"]}
    assert bench.get("/main.js", **cached)[::2] == (304, b"")
    (site / "main.js").write_text("new code")
    assert bench.get("/main.js", **cached)[::2] == (200, b"new code")


def test_a_large_file_arrives_whole_and_a_download_that_stalls_is_dropped(bench, site):
    data = random.Random(1).randbytes(30_000_000)
    (site / "big.bin").write_bytes(data)
    client, stalled = bench.join(), bench.request("/big.bin")
    assert bench.get("/big.bin").body == data
    bench.until(lambda: bench.now > 12, step_s=0.5)
    assert len(bench.read(stalled)) < len(data)
    bench.assert_playing(client)
