"""Traces and key files, as people save them."""

import pytest

import tickwire as tw
from tickwire.transport import keyfile

TABLE = "time(ms),delay(ms)\n0,20.5\n1000,31.25\n2500,1200\n"
SAVES = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    lambda text: text.upper().encode("utf-16"),
    lambda text: f"# from the train\n{text.strip()}".encode(),
]


def read(tmp_path, content):
    path = tmp_path / "trace.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tw.Network.from_trace(path).down_trace


@pytest.mark.parametrize(
    "content",
    [
        *(save(TABLE) for save in SAVES),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", "  ").replace("(", " ("),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t\t").replace(".", ","),
        'Drive test, 3 May\n"Time (s)", "Note", "RTT (ms)"\n0, "a, b", 20.5\n1, on a bridge, 31.25\n2.5, , 1200\n',
    ],
)
def test_a_table_of_round_trips_reads_the_same_however_it_was_saved(tmp_path, content):
    trace = read(tmp_path, content)
    assert (trace.times_s, trace.round_trips_s) == ((0, 1, 2.5), pytest.approx((0.0205, 0.03125, 1.2)))


@pytest.mark.parametrize("save", SAVES)
def test_a_capacity_trace_and_a_key_read_the_same_however_they_were_saved(tmp_path, save):
    assert read(tmp_path, save("downlink\n0\n250\n250\n1000\n")).times_s == (0, 0.25, 0.25, 1)
    path = tmp_path / "key"
    secret = keyfile.load_or_create(path)
    path.write_bytes(save(path.read_text()))
    assert keyfile.load_or_create(path) == secret


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('time,delay\n0,20\n"1,000",31\n"2,000",25', "line 3.*'1,000'"),
        ("time;delay\n0;20\n1 000;31\n2 000;25", "line 3.*'1 000'"),
        ("time;delay\n1 000;31\n2000;25\n3000;25", "line 2.*'1 000'"),
        ("time;delay\n0;20,5\n1.000;31\n2.000;25", "line 3.*'1.000'.*thousands"),
        ("time\tdelay\n0\t20\n1,000\t31\n2,000\t25", "line 3.*'1,000'.*thousands"),
        ("time,delay\n0,20\n1,nan", "line 3.*'nan'"),
        ("0\n20\n10", "line 3: time goes backwards"),
        ("0,20\n10,30", "header that names"),
        ("", "covers no time"),
        ("0\n1e-320", "covers no time"),
    ],
)
def test_a_trace_that_could_be_misread_is_refused_by_line(tmp_path, content, cause):
    with pytest.raises(tw.ConfigError, match=cause):
        read(tmp_path, content)
