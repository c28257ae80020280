import pytest

from tests.motion.kit import BOW, Solo
from tickwire.errors import FieldError, ProtocolError
from tickwire.motion import Function, Gate, Motion, Played, classic

PACKETS = [
    (
        classic.Move(0x83, 0x12, 355, 0x01020304, -2, 300, 0xFFFFFFFE, 1000),
        "03 83 12 47 04030201 feffffff 2c010000 feffffff e8030000",
    ),
    (classic.Sync(((1, 2, -3), (4, 5, 6))), "05 1b00 01000000 02000000 fdffffff 04000000 05000000 06000000"),
    (classic.Sync(()), "05 0300"),
    (classic.Speed(7, 300), "12 07000000 2c01"),
    (classic.Motion(7, 8, 305), "24 07000000 08000000 3101"),
    (classic.WalkMode(7, 1), "6f 07000000 01"),
    (classic.Handshake(0xAABBCCDD, 5000, -20), "ff ddccbbaa 88130000 ecffffff"),
]
STREAM = bytes.fromhex("".join(text for _, text in PACKETS))


@pytest.mark.parametrize(("packet", "text"), PACKETS)
def test_packets_encode_to_the_classic_bytes(packet, text):
    assert classic.encode(packet) == bytes.fromhex(text)


def test_stream_may_be_cut_anywhere():
    cuts = [[STREAM[:at], STREAM[at:]] for at in range(len(STREAM))]
    for pieces in [*cuts, [bytes([byte]) for byte in STREAM]]:
        decoder, packets = classic.Decoder(), []
        for piece in pieces:
            decoder.feed(piece)
            packets += decoder
        assert packets == [packet for packet, _ in PACKETS]


@pytest.mark.parametrize(
    ("bad", "cause"), [("63", "unknown packet header 99"), ("05 0200", "size is 2"), ("05 1000", "size is 16")]
)
def test_bad_packet_is_reported_after_the_good_ones(bad, cause):
    decoder, packets = classic.Decoder(), []
    decoder.feed(STREAM + bytes.fromhex(bad))
    for _ in range(2):
        with pytest.raises(ProtocolError, match=f"{cause}.*at byte {len(STREAM)}"):
            packets.extend(decoder)
        decoder.feed(STREAM)
    assert len(packets) == len(PACKETS)


@pytest.mark.parametrize(("heading", "byte"), [(4.9, 0), (5, 1), (359.9, 71), (360, 0), (-5, 71)])
def test_heading_travels_in_fifths(heading, byte):
    assert classic.encode(classic.Move(0, 0, heading, 1, 0, 0, 0, 0))[3] == byte


@pytest.mark.parametrize("packet", [classic.Speed(1, 70_000), classic.Sync(((1, 2, 3),) * 5462)])
def test_value_that_does_not_fit_is_refused(packet):
    with pytest.raises(FieldError, match="does not fit"):
        classic.encode(packet)


@pytest.mark.parametrize(
    ("time_ms", "delta_ms", "clock_ms", "answer_ms"), [(5000, 40, 5040, 5080), (2**32 - 10, 8, 2**32 - 2, 6)]
)
def test_handshake_sets_the_clock_and_is_answered(time_ms, delta_ms, clock_ms, answer_ms):
    receiver = classic.Receiver(Solo().stage)
    answer = receiver.handle_bytes(classic.encode(classic.Handshake(9, time_ms, delta_ms)), local_ms=100)
    assert answer == classic.encode(classic.Handshake(9, answer_ms, 0))
    assert (receiver.server_ms(100), receiver.server_ms(130)) == (clock_ms, (clock_ms + 30) % 2**32)


def test_setting_the_clock_is_not_time_passing():
    solo = Solo()
    receiver = classic.Receiver(solo.stage)
    solo.give(Function.WAIT, target=(5000, 0))
    receiver.handle_packet(classic.Handshake(1, 900_000, 0), local_ms=100)
    receiver.update(200)
    assert solo.hero.position == pytest.approx((100, 0))


def test_stream_drives_a_stage():
    solo = Solo(is_blocked=lambda x, y: False)
    receiver, hero = classic.Receiver(solo.stage), solo.hero

    def receive(local_ms, *packets):
        receiver.handle_bytes(b"".join(map(classic.encode, packets)), local_ms)
        return receiver.update(local_ms)

    walk = classic.Move(Function.ATTACK, 0, 180, 1, 300, 0, 70_000, 0)
    receive(0, classic.Handshake(1, 70_000, 0), classic.Speed(1, 150), classic.WalkMode(1, 1), walk)
    receive(999)
    assert hero.motion == Motion.WALK
    receive(1000, classic.WalkMode(1, 0))
    assert (hero.motion, hero.position, hero.heading, hero.pace_cm_s) == (Motion.ATTACK, (300, 0), 180, 750)
    events = receive(1100, classic.Motion(1, 2, BOW))
    assert [(event.motion, event.partner) for event in events if isinstance(event, Played)] == [(BOW, 2)]
    receive(1200, classic.Sync(((99, 0, 0), (1, 300, 200))), classic.Speed(99, 1), classic.Move(9, 0, 0, 1, 0, 0, 0, 0))
    assert (hero.position, hero.gate, solo.stage.counts.ignored) == ((300, 200), Gate.KNOCKED_DOWN, 3)
