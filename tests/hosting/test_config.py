import dataclasses

import pytest

import tickwire as tw
from tests.hosting.kit import ROOT, SECRET
from tickwire.hosting import Config, Fleet
from tickwire.transport import Url

TOML = """
game = "arena:Arena"
listen = ["udp://127.0.0.1:1", "udp://[::1]:2"]
name = "Zoë's"
drain_s = 20
key_file = "keys/server.key"

[limits]
timeout_s = 4
resume_s = 8
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "server.toml").write_text(TOML, encoding="utf-8")
    return tmp_path / "server.toml"


def test_flags_win_over_variables_and_those_over_the_file(file):
    variables = {"TICKWIRE_DRAIN_S": "7", "TICKWIRE_MAP": "dunes", "TICKWIRE_LIMITS": "resume_s=0", "TICKWIRE_NAME": ""}
    config = Config.load(file, variables, {"map": "docks", "beacon": False, "name": None})
    assert (config.game, config.name, config.drain_s, config.map, config.beacon) == (
        "arena:Arena",
        "Zoë's",
        7,
        "docks",
        False,
    )
    assert config.listen == ("udp://127.0.0.1:1", "udp://[::1]:2")
    assert config.limits == {"timeout_s": 4, "resume_s": 0}


def test_a_path_in_the_file_is_relative_to_the_file(file):
    assert Config.load(file).key_file == str(file.parent / "keys" / "server.key")


def test_a_config_survives_the_trip_through_the_environment(file):
    config = Config.load(file).replace(
        settings={"mode": "a,b=c", "n": [1]}, token_secret=SECRET, beacon=False, idle_s=0
    )
    assert Config.load(environment=config.environment()) == config
    assert SECRET not in repr(config)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(file, encoding):
    expected = Config.load(file)
    file.write_text(TOML.replace("drain_s", "Drain-S").replace("= 4", '= "4"'), encoding=encoding, newline="\r\n")
    assert Config.load(file) == expected


def test_a_file_in_a_legacy_encoding_is_not_misread(file):
    file.write_text(TOML, encoding="cp1252")
    with pytest.raises(tw.ConfigError, match="save it as UTF-8"):
        Config.load(file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drian_s = 3", "drian_s is not a setting; did you mean drain_s"),
        ("port = 7777", "port is not a setting; did you mean listen"),
        ("timeout_s = 3", "did you mean limits.timeout_s"),
        ("[limits]\ntimout_s = 3", "limits has no 'timout_s'; did you mean timeout_s"),
        ("[limits]\ntimeout_s = -3", "timeout_s must be a positive number"),
        ("[server]\nmap = 'x'", r"\[server\] is not a section"),
        ("log_level = 'warn'", "log_level must be one of .* not 'warn'; did you mean warning"),
        ("agones = 'ture'", "agones must be true or false, not 'ture'; did you mean true"),
        ("drain_s = '5 s'", "drain_s must be a number of seconds"),
        ("drain_s = true", "drain_s must be a number of seconds"),
        ("drain_s = nan", "drain_s must be a number of seconds"),
        ("drain_s = 1\ndrain-s = 2", "the same setting"),
        ("listen = '127.0.0.1:7777'", "listen is wrong: '127.0.0.1:7777' is not a URL"),
        ("listen = 'upd://127.0.0.1:7777'", "did you mean udp://"),
        ("listen = []", "at least one URL"),
        ("map = 3", "map must be text"),
        ("[settings]\nday = 2026-01-01", "settings must hold only"),
        ("token_secret = 'hunter2'", "token_secret must be at least 32 characters; `openssl"),
        ("key = 'abc'", "key must be 64 hexadecimal digits"),
        ("map = dunes", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_in_the_file_names_itself(file, text, message):
    file.write_text(text)
    with pytest.raises(tw.ConfigError, match=f"server.toml.*{message}"):
        Config.load(file)


def test_a_mistyped_variable_is_caught_and_other_programs_variables_are_not():
    with pytest.raises(
        tw.ConfigError, match="TICKWIRE_TOKEN_SECERT is not a setting; did you mean TICKWIRE_TOKEN_SECRET"
    ):
        Config.load(environment={"TICKWIRE_TOKEN_SECERT": SECRET})
    others = "INTERPRETED", "GNS_LIBRARY", "NOMAD", "SERVICE_HOST", "SERVICE_PORT", "PORT", "PORT_7777_UDP"
    assert Config.load(environment={f"TICKWIRE_{name}": "1" for name in others} | {"MAP": "x"}) == Config()


@pytest.mark.parametrize(
    ("written", "settings"),
    [
        ("rounds=3, speed=-0.5,small=0.00001", {"rounds": 3, "speed": -0.5, "small": 0.00001}),
        (
            'version="1.10",build=1.2.3,code=007,mode=NaN',
            {"version": "1.10", "build": "1.2.3", "code": "007", "mode": "NaN"},
        ),
        (
            'motd="Hi, all",on=true,title=Friday night,none=',
            {"motd": "Hi, all", "on": True, "title": "Friday night", "none": ""},
        ),
        ("id=123456789012345678901234567890", {"id": 123456789012345678901234567890}),
        ('{"teams": ["a=1", "b"]}', {"teams": ["a=1", "b"]}),
    ],
)
def test_pairs_keep_what_was_written(written, settings):
    assert Config.load(flags={"settings": [written]}).settings == settings


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("version=1.10", 'version=1.10; write 1.1 for the number, or "1.10" for text'),
        ("commit=12e3", "commit=12e3; write 12000.0 for the number"),
        ("cheats=False", "cheats=False; write false"),
        ("a=1 b=2", "needs a comma after the value of a"),
        ("a=1;b=2", "needs a comma after the value of a"),
        ("speed=1,5", "pairs such as"),
        ('{"a": 1,}', "as JSON does"),
    ],
)
def test_pairs_that_could_mean_two_things_are_refused(written, message):
    with pytest.raises(tw.ConfigError, match=f"TICKWIRE_SETTINGS .*{message}"):
        Config.load(environment={"TICKWIRE_SETTINGS": written})


def test_a_limit_is_a_number_however_it_is_written():
    assert Config(limits="timeout_s=2.50,calls-per-s=100").limits == {"timeout_s": 2.5, "calls_per_s": 100}
    for wrong in "nesting=1.5", "timeout_s=soon", {"nesting": True}:
        with pytest.raises(tw.ConfigError, match=r"limits is wrong.*(nesting|timeout_s)"):
            Config(limits=wrong)


def test_settings_for_browsers_reach_the_urls_that_take_them():
    listen = "udp://a:1, ws://a:2?origins=https://x,https://y wt://a:3"
    config = Config(listen=listen, static="my files", origins=["https://b", "https://c"], cert="c.pem")
    assert [dict(Url.parse(url).settings) for url in config.urls()] == [
        {},
        {"static": "my files", "origins": "https://x,https://y"},
        {"cert": "c.pem", "origins": "https://b,https://c"},
    ]
    with pytest.raises(tw.ConfigError, match="static is set, but listen has no ws:// or wss:// URL"):
        Config(static="www").urls()


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/serving.md").read_text(encoding="utf-8")
    assert [field.name for field in dataclasses.fields(Config) if f"`{field.name}`" not in manual] == []


def test_a_config_made_in_code_is_checked_too():
    with pytest.raises(tw.ConfigError, match="idle_s must be a number"):
        Config(idle_s=-1)
    with pytest.raises(tw.ConfigError, match="both key and key_file"):
        Config(key="00" * 32, key_file="server.key")


def test_a_games_file_and_a_trace_are_relative_to_the_file(tmp_path):
    (tmp_path / "lte.trace").write_text("1\n2\n")
    (tmp_path / "server.toml").write_text('game = "arena.py:Arena"\nnetwork = "lte.trace"\n')
    config = Config.load(tmp_path / "server.toml")
    assert (config.game, config.network) == (f"{tmp_path / 'arena.py'}:Arena", str(tmp_path / "lte.trace"))


def test_a_fleet_refuses_a_name_for_replays_that_would_recur():
    with pytest.raises(tw.ConfigError, match=r"needs \{name\} and \{time\}"):
        Fleet("arena:Arena", config=Config(record="{name}.twr"))
