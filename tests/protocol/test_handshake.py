import json
import random

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from noise.connection import Keypair, NoiseConnection

import tickwire as tw
from tests.arena import Arena, Chat
from tickwire.protocol import noise
from tickwire.protocol.handshake import ClientHandshake, Init, ServerHandshake
from tickwire.testing import Simulation


def encrypt(key, counter, plaintext):
    return ChaCha20Poly1305(key).encrypt(noise.nonce(counter), plaintext, b"")


def test_noise_matches_the_published_vector(data):
    (vector,) = json.loads((data / "noise-nx-vectors.json").read_text())["vectors"]
    given = {name: bytes.fromhex(value) for name, value in vector.items() if name.startswith(("init", "resp", "hand"))}
    payloads, ciphertexts = ([bytes.fromhex(m[part]) for m in vector["messages"]] for part in ("payload", "ciphertext"))
    initiator = noise.Initiator(given["init_prologue"], noise.KeyPair(given["init_ephemeral"]), payloads[0])
    static, ephemeral = noise.KeyPair(given["resp_static"]), noise.KeyPair(given["resp_ephemeral"])
    theirs, reply = noise.respond(given["resp_prologue"], static, ephemeral, initiator.message, payloads[1])
    ours, server_key, payload = initiator.finish(reply)
    assert [initiator.message, reply] == ciphertexts[:2]
    assert (ours.handshake_hash, server_key, payload) == (given["handshake_hash"], static.public, payloads[1])
    assert [encrypt((ours, theirs)[n % 2].send, n // 2, text) for n, text in enumerate(payloads[2:])] == ciphertexts[2:]


def independent_peer(role):
    peer = NoiseConnection.from_name(b"Noise_NX_25519_ChaChaPoly_SHA256")
    peer.set_prologue(b"hello")
    getattr(peer, f"set_as_{role}")()
    if role == "responder":
        peer.set_keypair_from_private_bytes(Keypair.STATIC, b"s" * 32)
    peer.start_handshake()
    return peer


def test_an_independent_responder_understands_our_initiator():
    peer, ours = independent_peer("responder"), noise.Initiator(b"hello", noise.KeyPair(b"e" * 32))
    peer.read_message(ours.message)
    keys, server_key, payload = ours.finish(bytes(peer.write_message(b"id")))
    assert (server_key, payload) == (noise.KeyPair(b"s" * 32).public, b"id")
    assert peer.decrypt(encrypt(keys.send, 0, b"up")) == b"up"
    assert peer.encrypt(b"down") == encrypt(keys.receive, 0, b"down")


def test_an_independent_initiator_understands_our_responder():
    peer = independent_peer("initiator")
    keys, reply = noise.respond(
        b"hello", noise.KeyPair(b"s" * 32), noise.KeyPair(b"e" * 32), bytes(peer.write_message()), b"id"
    )
    assert peer.read_message(reply) == b"id"
    assert peer.decrypt(encrypt(keys.send, 0, b"down")) == b"down"


def cookie_exchange():
    client, server = (
        ClientHandshake(b"e" * 32, True, None),
        ServerHandshake(noise.KeyPair(b"s" * 32), random.Random(1).randbytes, 0),
    )
    (first,) = client.poll_datagrams(0)
    cookie = server.challenge(Init.parse(first), "here", 0)
    client.handle_datagram(cookie)
    (second,) = client.poll_datagrams(0)
    return server, first, cookie, Init.parse(second)


def test_no_reply_is_larger_than_its_request():
    server, request, cookie, init = cookie_exchange()
    assert max(len(cookie), len(server.accept(init, b"abcd", True)[1])) <= len(request)


def test_a_cookie_holds_for_one_address_and_not_for_long():
    server, _, _, init = cookie_exchange()
    assert server.challenge(init, "here", 1) is None
    assert server.challenge(init, "elsewhere", 1) is not None
    assert server.challenge(init, "here", 600) is not None


def test_a_pinned_key_admits_only_its_server(tmp_path):
    sim = Simulation(Arena(), key_file=tmp_path / "key")
    restarted = Simulation(Arena(), seed=1, key_file=tmp_path / "key")
    assert restarted.connect(url=sim.server.pinned_urls[0]).player is not None
    impostor = Simulation(Arena(), seed=2)
    client = impostor.connect(url=sim.server.pinned_urls[0], token="hunter2", wait=False)
    impostor.run(seconds=1)
    assert client.reason.cause is tw.Cause.KEY
    assert impostor.server.players == []


def test_nothing_travels_in_the_clear():
    sim, seen = Simulation(Arena()), []
    sim.hub.taps.append(lambda datagram, source, destination: seen.append(datagram))
    sim.connect(name="lovelace", token="hunter2").send(Chat("attack at dawn"))
    sim.run(seconds=1)
    assert ("lovelace", "attack at dawn") in sim.game.log
    assert not any(word in datagram for datagram in seen for word in (b"lovelace", b"hunter2", b"attack"))


@pytest.mark.parametrize("text", ["", "tickwire-secret-key-1 abc", "-----BEGIN KEY-----"])
def test_a_wrong_key_file_is_named_and_left_alone(tmp_path, text):
    (tmp_path / "key").write_text(text)
    with pytest.raises(tw.ConfigError, match="not a tickwire key file"):
        Simulation(Arena(), key_file=tmp_path / "key")
    assert (tmp_path / "key").read_text() == text
