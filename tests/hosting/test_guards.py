"""A setting that is meant to close a door never leaves it open, and its secret is never shown."""

import base64
import os
import random
import re
import stat
import string

import pytest

import tickwire as tw
from tests.hosting.games import Small
from tests.hosting.kit import ANY_PORT, SECRET, SMALL
from tests.systems import is_private
from tickwire.cli import main
from tickwire.hosting import Config, Fleet, JoinTokens, LoadTest, host, run
from tickwire.inspector import Inspector, local_user
from tickwire.transport.web import web_urls

KEY = "9f86d081884c7d65" * 4
GUARDS = {
    "token_secret": f'"{SECRET}"',
    "reserve_secret": f'"{SECRET}"',
    "inspect_token": f'"{SECRET}"',
    "key": f'"{KEY}"',
    "key_file": '"server.key"',
    "cert": '"fullchain.pem"',
    "cert_key": '"privkey.pem"',
    "origins": '["https://example.com"]',
    "listen": '"udp://127.0.0.1:1"',
    "beacon": "false",
    "inspect_controls": "false",
}


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "server.toml").write_text(text)
        return Config.load(tmp_path / "server.toml")

    return load


@pytest.fixture
def serve(capsys, monkeypatch):
    """The exit code and the errors of `tickwire serve`."""

    def serve(*arguments):
        try:
            code = main(["serve", SMALL, "--listen", ANY_PORT, "--seconds", "0", *map(str, arguments)])
        except SystemExit as exit:
            code = exit.code
        return code, capsys.readouterr().err

    monkeypatch.setattr("tickwire.logs.configure", lambda level: None)
    return serve


def refusal(action, *arguments, **keywords):
    with pytest.raises(tw.ConfigError) as raised:
        action(*arguments, **keywords)
    assert SECRET not in str(raised.value) and KEY not in str(raised.value)
    return str(raised.value)


def misspelt(name):
    return name[:-2] + name[-1] + name[-2]


@pytest.mark.parametrize("name", GUARDS)
def test_a_guard_below_any_table_is_refused(load, name):
    for table in "[settings]", "[settings.rules]", "[[settings.teams]]", "[limits]", "[server]", "[setings]":
        assert re.search(rf"{name}|\[settings\]", refusal(load, f"{table}\n{name} = {GUARDS[name]}\n"))


@pytest.mark.parametrize(
    "line",
    [
        f'Token-Secret = "{SECRET}"',
        f'TICKWIRE_TOKEN_SECRET = "{SECRET}"',
        f'token.secret = "{SECRET}"',
        f'token_secert = "{SECRET}"',
        f'secret = "{SECRET}"',
        f'jwt_secret = "{SECRET}"',
        f'beacon_secret = "{SECRET}"',
        f'password = "{SECRET}"',
        "password = 123456",
        'passwd = "hunter2"',
        'lobby_password = "hunter2"',
        "admin_pass = 4711",
        f'signing_key = "{SECRET}"',
        'steam_api_key = "ABCDEF"',
        f'auth_token = "{SECRET}"',
        'scores = "postgres://game:hunter2@127.0.0.1/scores"',
        'token_secret = ""',
        'key_flie = "server.key"',
        'allowed_origins = "https://example.com"',
        "limits.timeout_s = 5",
        "calls_per_s = 10",
    ],
)
def test_a_guard_among_the_games_settings_is_known_in_any_spelling(load, line):
    assert f"holds {line.split()[0].removesuffix('.timeout_s')}" in refusal(load, f"[settings]\n{line}\n")


def test_a_guard_is_no_game_setting_by_any_other_route():
    assert "token_secret" in refusal(Config.load, environment={"TICKWIRE_SETTINGS": f"a=1,token_secret={SECRET}"})
    assert "token_secret" in refusal(Config.load, flags={"settings": [f"token_secret={SECRET}"]})
    assert "comma" in refusal(Config.load, flags={"settings": [f"a=1 token_secret={SECRET}"]})
    assert "token_secret" in refusal(Config, settings={"token_secret": SECRET})
    assert "token_secret" in refusal(Config, limits={"token_secret": SECRET})
    assert "token_secret" in refusal(Config, listen=f"udp://127.0.0.1:1?token_secret={SECRET}")
    assert "the key itself goes in key" in refusal(tw.Server, Small(), ANY_PORT, key_file=KEY)


def test_a_games_own_settings_may_have_similar_names():
    settings = {"key": "C minor", "keys": 3, "key_fire": "space", "key_color": "red", "monkey": "george"}
    settings |= {"token": "hat", "tokens": 5, "token_count": 3, "token_seconds": 30, "secret_tokens": 2}
    settings |= {"secret": "behind the waterfall", "secrets": True, "secret_word": "banana", "reserve_seconds": 9}
    settings |= {"origin": [0, 0], "origins": ["north", "south"], "cert": "gold", "concert": "hall", "listen": True}
    settings |= {"beacon": "red", "beacons": False, "limits": {"speed": 3}, "timeout_s": 30, "inspect_time": 15}
    settings |= {"name": "Friday", "map": "dunes", "seconds": 300, "record": 12, "static": True, "seed": KEY}
    settings |= {"has_password": True, "password_length": 4, "admin_password_length": 8, "password": False}
    settings |= {"passwords": ["apple", "pear"], "door_password": "swordfish", "pass": 2, "season_pass": "gold"}
    settings |= {"public_key": KEY, "map_key": SECRET, "master_key": "brass", "secret_key": "under_the_flower_pot"}
    settings |= {"signing_bonus": 5000, "bot_token": "thimble", "news": "https://example.com:8000/@studio"}
    with host(Small(), Config(listen=ANY_PORT, settings=settings)) as server:
        assert server.world.settings == settings


@pytest.mark.parametrize("name", GUARDS)
def test_a_misspelt_guard_is_refused(load, serve, name):
    assert "is not a setting" in refusal(load, f"{misspelt(name)} = {GUARDS[name]}")
    code, errors = serve(f"--{misspelt(name)}={SECRET}")
    assert code == 2 and misspelt(name) in errors and SECRET not in errors


@pytest.mark.parametrize(
    "variable",
    [
        *(f"TICKWIRE_{misspelt(name).upper()}" for name in GUARDS),
        *("TICKWIRE_SECRET", "TICKWIRE_JOIN_TOKEN_SECRET", "TICKWIRE_TOKEN_SECRET_FILE", "TICKWIRE_TLS_CERT"),
        *("tickwire_token_secret", "TIKWIRE_TOKEN_SECRET", "TICKWIRE__TOKEN_SECRET", "TICKWIRE_TOKENSECRET"),
        *("TICKWIRE_CONFIG_FILE", "TICKWIRE_CALLS_PER_S", "TICKWIRE_ALLOWED_ORIGINS"),
    ],
)
def test_a_misspelt_variable_is_refused(variable):
    assert f"{variable} is not a setting" in refusal(Config.load, environment={variable: SECRET})


@pytest.mark.parametrize("name", GUARDS)
def test_an_empty_guard_is_refused(load, name):
    for empty in '""', '" "', "[]", '[""]', "{}":
        assert name in refusal(load, f"{name} = {empty}")
    for empty in "", " \n":
        assert name.upper() in refusal(Config.load, environment={f"TICKWIRE_{name.upper()}": empty})
        assert name in refusal(Config, **{name: empty})


def test_an_empty_file_or_file_name_is_refused(load, serve, tmp_path, monkeypatch):
    assert "server.toml is empty" in refusal(load, "\n")
    (tmp_path / "server.key").touch()
    assert "is not a tickwire key file" in refusal(tw.Server, Small(), ANY_PORT, key_file=tmp_path / "server.key")
    assert "key_file is empty" in refusal(tw.Server, Small(), ANY_PORT, key_file="")
    assert "cert= is empty" in refusal(web_urls, cert="")
    assert "origins= is empty" in refusal(web_urls, origins="")
    assert "is empty" in serve("--config", "")[1]
    monkeypatch.setenv("TICKWIRE_CONFIG", "")
    assert "is empty" in serve()[1]


NAME = "THE_TOKEN_SECRET_OF_THE_PRODUCTION_FLEET"
PLACEHOLDERS = "$N", "${N}", "${{ secrets.N }}", "{{ N }}", "%N%", "<N>", "$env:N", "$(cat N)", "eu-${N}", "op://a/N"
PATHS = f"/run/secrets/{NAME}", "/var/run/secrets/tickwire/tokensecret", f"keys/{NAME}.txt", rf"C:\secrets\{NAME}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text.replace("N", NAME), "is a placeholder") for text in PLACEHOLDERS),
        *((text, "is the path of a file") for text in PATHS),
        (f'"{KEY}"', "has quotes around it"),
        (f"'{KEY}'", "has quotes around it"),
        (f"\ufeff{KEY}", "starts with the invisible character U+FEFF"),
    ],
)
def test_what_stands_in_for_a_secret_is_refused_with_its_cause(text, cause):
    for variable in "TICKWIRE_TOKEN_SECRET", "TICKWIRE_RESERVE_SECRET", "TICKWIRE_INSPECT_TOKEN", "TICKWIRE_KEY":
        assert f"{variable} {cause}" in refusal(Config.load, environment={variable: text})
    assert cause in refusal(JoinTokens, text)


@pytest.mark.parametrize(("end", "cause"), [("\r", "carriage return"), ("\n", "line break"), (" ", "space")])
def test_a_stray_end_is_named_where_it_would_change_the_secret(end, cause):
    assert f"ends with a {cause}" in refusal(Config.load, environment={"TICKWIRE_TOKEN_SECRET": SECRET + end})
    assert bytes.fromhex(Config(key=KEY + end).key) == bytes.fromhex(KEY)


def test_random_secrets_are_taken_as_they_are():
    rng = random.Random(1)
    for _ in range(2000):
        JoinTokens("/" + base64.b64encode(rng.randbytes(33)).decode())
        JoinTokens("".join(rng.choices(string.ascii_letters + string.digits + "!@#$%^&*(){}<>/-_=+", k=40)))
    JoinTokens("correct horse's battery staple, twice over")


def test_python_reads_the_file_that_the_variable_names(tmp_path, monkeypatch, serve):
    (tmp_path / "closed.toml").write_text(f'token_secret = "{SECRET}"')
    (tmp_path / "open.toml").write_text('map = "dunes"')
    monkeypatch.setenv("TICKWIRE_CONFIG", str(tmp_path / "closed.toml"))
    assert Config.load(environment=os.environ).token_secret == SECRET
    assert "anyone could join" in refusal(host, Small(), Config(listen=ANY_PORT))
    assert "anyone could join" in refusal(Fleet, SMALL, config=Config.load(tmp_path / "open.toml", os.environ))
    assert serve("--config", tmp_path / "open.toml") == (0, "")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ([f"TICKWIRE_TOKEN_SECRET={SECRET}"], "TICKWIRE_TOKEN_SECRET is an environment variable"),
        ([f"token_secret={SECRET}\r"], "token_secret=***"),
        ([SECRET], "***"),
        (["--config", SECRET], "cannot read ***"),
        (["--key-file", "no/such/folder/server.key"], "no/such/folder/server.key"),
    ],
)
def test_an_error_does_not_quote_a_secret_from_the_command_line(serve, arguments, shown):
    code, errors = serve(*arguments)
    assert code != 0 and shown in errors and SECRET[:12] not in errors


def test_a_trace_with_figures_is_found_beside_the_config(load, tmp_path):
    (tmp_path / "t.csv").write_text("time_s,rtt_ms\n0,40\n2,50\n")
    network = tw.Network.parse(load('network = "t.csv,loss=0.05"').network)
    assert network == tw.Network.from_trace(tmp_path / "t.csv", loss=0.05)


def test_a_token_secret_that_the_program_never_read_stops_it(monkeypatch):
    monkeypatch.setenv("TICKWIRE_TOKEN_SECRET", SECRET)
    assert "anyone could join" in refusal(host, Small(), Config(listen=ANY_PORT))
    assert "anyone could join" in refusal(Fleet, SMALL)
    host(Small(), Config(listen=ANY_PORT), [JoinTokens(SECRET)]).close()


def test_the_configs_token_guards_an_inspector_that_the_program_made():
    with host(Small(), Config(listen=ANY_PORT, inspect_token=SECRET), [Inspector(port=0)]) as server:
        assert server.service(Inspector).url.endswith(f"?token={SECRET}")


@pytest.mark.parametrize("flag", ["--token-secret", "--reserve-secret", "--inspect-token", "--key"])
def test_a_secret_is_refused_on_the_command_line(serve, flag):
    code, errors = serve(flag, KEY)
    assert code == 1 and f"set TICKWIRE_{flag[2:].upper().replace('-', '_')} instead" in errors and KEY not in errors


def test_bots_refuse_a_secret_on_the_command_line(capsys):
    assert main(["bots", SMALL, ANY_PORT, "--token-secret", SECRET]) == 1
    assert "set TICKWIRE_TOKEN_SECRET instead" in capsys.readouterr().err


def test_no_repr_or_log_shows_a_secret(caplog):
    caplog.set_level("DEBUG")
    secrets = {"key": KEY, "token_secret": SECRET, "reserve_secret": SECRET, "inspect_token": SECRET}
    config = Config(listen=ANY_PORT, seconds=0, **secrets)
    server = host(Small(), config, [Inspector(port=0)])
    test = LoadTest(Small, server.urls[0], count=1, token_secret=SECRET, tickets=[SECRET], options={"pass": SECRET})
    shown = repr([config, test, JoinTokens(SECRET), Fleet(SMALL, config=config), server.stats])
    run(server, config)
    assert "#key=" in caplog.text
    assert SECRET not in shown + caplog.text and KEY not in shown + caplog.text


def test_a_token_that_the_inspector_made_up_stays_out_of_the_log(serve, monkeypatch, capsys):
    def look(server, config):
        with server, open(capsys.readouterr().err.split()[-1]) as file:
            seen.append((file.read().strip(), is_private(file.name)))
            assert seen == [(server.service(Inspector).url, True)]

    seen = []
    monkeypatch.setattr(local_user, "can_tell", lambda: False)
    monkeypatch.setattr("tickwire.cli.commands.serve.run", look)
    assert serve("--inspect", "--inspect-port", 0) == (0, "")
    assert "?token=" in seen[0][0]


@pytest.mark.unix
def test_files_with_secrets_are_closed_to_other_users(tmp_path):
    def modes():
        return {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}

    (tmp_path / "server.toml").write_text(f'token_secret = "{SECRET}"\nkey_file = "key"\nurl_file = "urls"\n')
    (tmp_path / "open.toml").write_text('map = "dunes"\n')
    for mode, afterwards in (0o644, 0o600), (0o640, 0o640):
        for path in tmp_path.iterdir():
            path.chmod(mode)
        Config.load(tmp_path / "open.toml")
        config = Config.load(tmp_path / "server.toml").replace(listen=ANY_PORT, seconds=0)
        run(host(Small(), config), config)
        assert modes() == {"server.toml": afterwards, "key": afterwards, "urls": 0o600, "open.toml": mode}
    (tmp_path / "key").chmod(0o666)
    host(Small(), config).close()
    assert modes()["key"] == 0o600
