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
        "time (seconds),latency in milliseconds\n0,20.5\n1,31.25\n2.5,1200",
        "Ping time log\nby Ada\ntime(\u00b5s),rtt(\u00b5s)\n0,20500\n1000000,31250\n2500000,1200000",
        "ping,timestamp_s,roundTripTimeMs\n1,1700000000,20.5\n2,1700000001,31.25\n3,1700000002.5,1200",
        "time,rtt_s\n2024-05-31T23:59:59Z,0.0205\n2024-06-01T02:00:00+02:00,0.03125\n2024-06-01T00:00:01.5Z,1.2",
        "time rtt [ms]\n2024-05-31 10:00:00 20.5\n2024-05-31 10:00:01 31.25\n2024-05-31 10:00:02.5 1200",
        "time;rtt(ms)\n10:00:00;20,5\n10:00:01;31,25\n10:00:02,5;1200",
        "# " + TABLE,
        "# Columns: " + TABLE,
        "# time(ms), delay(ms)\n0 20.5\n1000 31.25\n2500 1200",
        TABLE.replace("1000", "500,\n1000"),
        TABLE.replace("1000", "time(ms),delay(ms)\n1000"),
        TABLE.replace("1000", "500,\n1000").replace(",", "\t"),
        "time(ms)\tdelay(ms)\n0\t\t20.5\n1000\t31.25\n2500\t\t1200",
        "time(ms) delay(ms)\n0 20.5 7 x\n1000 31.25 8 y\n2500 1200 9 z",
        ',time(ms),note,delay(ms)\n0,0,"two\nlines",20.5\n1,1000,bus #3,31.25\n2,2500,,1200',
    ],
)
def test_a_table_of_round_trips_reads_the_same_however_it_was_saved(tmp_path, content):
    trace = read(tmp_path, content)
    assert (trace.times_s, trace.round_trips_s) == ((0, 1, 2.5), pytest.approx((0.0205, 0.03125, 1.2)))


@pytest.mark.parametrize("save", SAVES)
def test_a_capacity_trace_and_a_key_read_the_same_however_they_were_saved(tmp_path, save):
    assert read(tmp_path, save("# downlink\n0\n250\n250\n1000\n")).times_s == (0, 0.25, 0.25, 1)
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
        ("time,rtt(ms)\n0,20\n1,30", "line 1: the time column has no unit"),
        ("time(s),rtt\n0,0.02\n1,0.03", "line 1: the delay column has no unit"),
        ("time(min),rtt(ms)\n0,20\n1,30", "line 1: .* unknown unit 'min'"),
        ("time(s),rtt(\u00b5s)\n0,20\n1,30".encode("cp1252"), "line 1: .* unknown unit"),
        ("delay(ms)\n40\n42", "line 1: the header has no time column"),
        ("# rtt\n40\n42", "line 1: the header has no time column"),
        ("time(s),pings\n0,1\n1,2", "line 1: the header has no delay column"),
        ("lag\n40\n42", "line 1: cannot read 'lag'"),
        ("O\n40\n42", "line 1: cannot read 'O'"),
        ("0\n0.048\n0.057", "line 2: .*whole millisecond"),
        ("1700000000000\n1700000000012", "line 1: .*count the times from 0"),
        ("time(s),ping(ms),rtt(ms)\n0,1,2\n1,1,2", "line 1: .* could each be the delay"),
        (TABLE.replace("\n0,", "\nO,"), "line 2: .*'O'"),
        (TABLE.replace("\n0,", "\n#N/A,"), "line 2: .*'#N/A'"),
        (TABLE.replace("1200", "1,200"), "line 4: the header has 2 columns, but this row has 3"),
        (TABLE.replace("1200", "-1"), "line 4: .*lost ping"),
        ("time(ms),delay(ms)\n0,20,5\n1000,31,25", "line 2: the header has 2 columns"),
        ("time(ms) delay(ms)\n1 0 20\n2 1000 31", "line 2: the header has 2 columns"),
        ("time(ms) delay(ms)\n0 0 20\n1 1000 31", "line 2: the header has 2 columns"),
        ("time(ms) delay(ms)\n4 900 20\n9 1000 31", "line 2: the header has 2 columns"),
        ("time(ms),delay(ms),note\n0,40,\n500,1,250,\n900,40,bus", "line 3: the header has 3 columns"),
        ("time(ms),seq,delay(ms),ttl\n0,1,20,64\n1000,31,64", "line 3: the header has 4 columns"),
        ('time(s),rtt(ms),note\n0,20,\n1,30,"open\n2,40,', "line 3: a quoted cell is not closed"),
        ("time,rtt(ms)\n03/05/2024 10:00:00,20", "line 2: the time should be written as"),
        ("time,rtt(ms)\n2024-05-31T10:00:00,20\n2024-05-31T10:00:01Z,20", "line 3: .*time zone"),
        ("time(s),rtt(ms)\n0,\n1,", "no row under this header has a delay"),
        ("PING ::1 56 data bytes\n64 bytes from ::1: icmp_seq=1 ttl=64 time=41.5 ms", "output of ping"),
        (
            "64 bytes from ::1: icmp_seq=1 ttl=64 time=4 ms\n1 received, time 0ms\nrtt min/max = 4/4 ms",
            "output of ping",
        ),
        ("Reply from 127.0.0.1: bytes=32 time<1ms TTL=128".encode("utf-16"), "output of ping"),
        ("", "covers no time"),
        ("0\n1e-320", "covers no time"),
    ],
)
def test_a_trace_that_could_be_misread_is_refused_by_line(tmp_path, content, cause):
    with pytest.raises(tw.ConfigError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["t.csv", "bus, line 3.csv", "run,speed=80.csv"])
def test_figures_may_follow_a_trace_or_a_name(tmp_path, name):
    (path := tmp_path / name).write_text(TABLE)
    assert tw.Network.parse(str(path)) == tw.Network.from_trace(path)
    assert tw.Network.parse(f"{path}, loss=0.05,burst=2") == tw.Network.from_trace(path, loss=0.05, burst=2)
    assert tw.Network.parse("4g,loss=0.5") == tw.Network.named("4g").replace(loss=0.5)
    with pytest.raises(tw.ConfigError, match="has no 'los'"):
        tw.Network.parse(f"{path},los=0.05")
