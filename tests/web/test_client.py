"""The browser client against a real server, on virtual time."""

import itertools
import random

import pytest

import tickwire as tw
from tests.web.node import Node, Page, Thrown
from tests.web.zoo import (
    WALK,
    Beast,
    Comet,
    Cub,
    Sample,
    Stick,
    Walker,
    Zoo,
    plain,
    plain_world,
    random_sample,
    random_value,
)
from tickwire.bulk import Bulk
from tickwire.testing import Simulation
from tickwire.transport.memory import MemoryTransport

BAD = tw.Network(latency_ms=40, jitter_ms=20, loss=0.15, duplicate=0.05, reorder=0.1)
SLOW = tw.Network(latency_ms=60, jitter_ms=5, loss=0.03)


@pytest.fixture(scope="module")
def node():
    node = Node()
    yield node
    node.close()


@pytest.fixture(autouse=True)
def as_on_the_web(monkeypatch):
    monkeypatch.setattr(MemoryTransport, "encrypted", True)
    monkeypatch.setattr(MemoryTransport, "max_payload_bytes", 1024)


def simulation(network=None, seed=0, game=Zoo, frame_rate=60, **options):
    return Simulation(game(), seed=seed, network=network, frame_rate=frame_rate, **options)


def stir(world, rng):
    beasts = world.all(Beast)
    if len(beasts) < 3 or rng.random() < 0.05:
        world.spawn(rng.choice([Beast, Cub])(**vars(random_sample(rng, world))))
    elif rng.random() < 0.05:
        world.despawn(beasts.pop(rng.randrange(len(beasts))))
    for beast in rng.sample(beasts, min(len(beasts), 2)):
        beast.stamp += 1
        for name in rng.sample([*Sample.__kind__.names, "secret", "diary"], 4):
            setattr(beast, name, random_value(name, rng, world, getattr(beast, name)))


@pytest.mark.parametrize("seed", [1, 2])
def test_typescript_and_python_decode_every_field_type_alike_under_loss(node, seed):
    sim, rng = simulation(BAD, seed), random.Random(seed)
    python, page = sim.connect("python", network=tw.Network()), Page(node, sim)
    # Which references resolve depends on what else has arrived, so those are compared only at the end.
    unsettled = {"friend", "herd", "grudges", "held", "keeper", "sack"}
    seen = {python: {}, page: {}}
    for _ in range(240):
        stir(sim.server.world, rng)
        sim.run(ticks=1)
        for side, world in ((python, plain_world(python.world)), (page, page.world())):
            for id, fields in world.items():
                seen[side][id, fields.get("stamp")] = {k: v for k, v in fields.items() if k not in unsettled}
    shared = sorted(key for key in seen[python].keys() & seen[page].keys() if key[1])
    assert len(shared) > 100
    assert [seen[page][key] for key in shared] == [seen[python][key] for key in shared]
    for name in set(Sample.__kind__.names) - unsettled:
        assert len({repr(seen[page][key][name]) for key in shared}) > 1, f"{name} never changed"

    sim.network = tw.Network()
    sim.run(seconds=3)
    sim.assert_converged()
    assert page.world() == plain_world(python.world)
    assert page("[errors, client.reason]") == [[], None]


def test_every_field_type_survives_a_round_trip_through_the_page(node):
    sim, rng = simulation(BAD), random.Random(3)
    page = Page(node, sim, before="client.onMessage('Sample', (sample) => client.send('Sample', sample))")
    python = sim.connect("python")
    for _ in range(3):
        sim.server.world.spawn(Beast())
    python.on(Sample, python.send)
    samples = [random_sample(rng, sim.server.world) for _ in range(25)]
    echoes = []
    for player in (sim.server.world.player(python.player.id), page.player):
        sim.game.heard = []
        for sample in samples:
            player.send(sample)
        sim.run(until=lambda: len(sim.game.heard) == len(samples))
        # An int without wide bounds is a JavaScript number, which `plain` rounds in the same way.
        echoes.append([plain(sample) for sample in sim.game.heard])
    assert echoes[0] == echoes[1]


def test_a_page_counts_the_levels_of_a_recursive_struct_as_the_server_does(node):
    sim = simulation(limits=tw.Limits(nesting=7))
    page = Page(node, sim, before="globalThis.nest = (n) => n ? { top: { $type: 'Sack', ...nest(n - 1) } } : {}")
    page("client.send('Sample', { sack: nest(4) })")
    page("client.world.mine('Walker').echo({ sack: nest(4) }).then(() => log.push(1)); null")
    page.run_until("log.length")
    assert len(sim.game.heard) == 1
    for levels in 5, 6:
        with pytest.raises(Thrown, match="nesting=7"):
            page(f"client.send('Sample', {{ sack: nest({levels}) }})")


def test_a_hidden_field_reads_as_its_default_until_the_page_owns_the_actor(node):
    sim = simulation(SLOW)
    page, beast = Page(node, sim), sim.server.world.spawn(Beast(secret=5))
    page.run_until("client.world.all('Beast').length")
    assert page("const b = client.world.one('Beast'); [b.secret, b.diary]") == [41, {"edge": 1.5, "runes": []}]
    beast.owner = page.player
    page.run_until("client.world.mine('Beast')?.secret === 5")
    beast.owner = None
    page.run_until("client.world.one('Beast').secret === 41 && !client.world.mine('Beast')")


def test_changes_are_told_with_the_old_value_after_the_whole_update_and_references_when_they_resolve(node):
    sim = simulation()
    watch = """client.onChange('Beast', 'count', (beast, old) => log.push([old, beast.count, beast.text]));
               client.onChange('Beast', 'friend', (beast, old) => log.push([old, beast.friend]))"""
    page, world = Page(node, sim, before=watch), sim.server.world
    friend = world.spawn(Beast())
    world.hide(friend, page.player)
    cub = world.spawn(Cub(count=1, friend=friend))
    sim.run(ticks=5)
    assert page("log") == []
    for change in (
        lambda: (setattr(cub, "count", 2), setattr(cub, "text", "two")),
        lambda: world.show(friend, page.player),
        lambda: world.despawn(friend),
    ):
        change()
        sim.run(ticks=5)
    assert page("log") == [[1, 2, "two"], [None, plain(friend)], [plain(friend), None]]
    assert [name for name, actor, *_ in page.events("spawned", "despawned") if actor == plain(friend)] == [
        "spawned",
        "despawned",
    ]


def test_calls_go_both_ways_and_a_request_settles_its_promise(node):
    sim = simulation(BAD)
    listen = """client.onCall('Beast', 'roar', (...values) => log.push(values));
                client.onCall('Walker', 'whisper', (_, text) => log.push(text))"""
    page, world = Page(node, sim, before=listen), sim.server.world
    cub, prey = world.spawn(Cub()), world.spawn(Beast())
    cub.roar(11, prey)
    page.player.viewpoint.whisper("psst")
    page.run_until("log.length === 2")
    page("""const me = client.world.mine('Walker'); me.rename();
            for (const number of [8, 7]) me.halve(number).then((half) => log.push(half), (error) => log.push(error))""")
    page.run_until("log.length === 4")
    assert page("log") == [[plain(cub), 11, plain(prey)], "psst", 4, "Refused: that is odd"]
    assert page.player.viewpoint.name == "nobody"


def test_large_messages_cross_in_both_directions_reliable_or_not(node):
    sim = simulation(tw.Network(latency_ms=20, reorder=0.2))
    echo = "client.onMessage('Sample', (sample) => client.send('Sample', sample, { reliable: sample.flag }))"
    page = Page(node, sim, before=echo)
    for size, reliable in ((20_000, False), (300_000, True)):
        sample = Sample(flag=reliable, count=0, blob=random.Random(size).randbytes(size))
        page.player.send(sample, reliable=reliable)
        sim.run(until=lambda: sim.game.heard)
        assert sim.game.heard.pop() == sample


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("me.rename('much too long')", "FieldError: Walker.rename.name has length 13, above its max_length of 8"),
        ("me.note(1.5)", "FieldError: Walker.note.number must be a whole number"),
        ("me.note()", "FieldError: Walker.note needs the argument number"),
        ("me.note(1, 2)", "FieldError: Walker.note takes 1 arguments, not 2"),
        ("client.send('Sample', { bounded: 3 })", "FieldError: Sample.bounded is 3, above its max of 2.5"),
        ("client.send('Sample', { exact: NaN })", "FieldError: Sample.exact must be a finite number"),
        ("client.send('Sample', { mood: 'SAD' })", "FieldError: Sample.mood must be one of CALM, ANGRY"),
        ("client.send('Sample', { friend: me })", "FieldError: Sample.friend must be a Beast or null"),
        ("client.send('Sample', { colour: 1 })", "FieldError: Sample has no field colour"),
        ("client.send('Sample', { blob: new Uint8Array(7e4) }, { reliable: false })", "unreliable_bytes=65536"),
        ("client.send('Sample', { gait: 'fly' })", "FieldError: Sample.gait must be one of walk, run, 3, true"),
        ("const sack = {}; sack.rest = [sack]; client.send('Sample', { sack })", "LimitError: .* too deeply.*=32"),
        ("client.send('Chat')", "UsageError: Zoo has no message Chat; it has Sample"),
        ("client.controls = { push: { x: 2, y: 0 } }", "FieldError: Stick.push is 2, above its max of 1"),
        ("client.world.all('Ship')", "UsageError: Zoo has no actor class Ship; it has Beast, Cub"),
        ("client.onChange('Walker', 'hp', () => {})", "UsageError: Walker has no field hp"),
        ("client.onCall('Walker', 'rename', () => {})", "has no call to clients rename; it has whisper"),
        ("client.predict('Comet', () => {})", "UsageError: Comet has no simulate method"),
        ("client.on('spawn', () => {})", "UsageError: there is no event spawn"),
    ],
)
def test_a_mistake_throws_at_the_call_and_the_session_goes_on(node, code, error):
    page = Page(node, simulation())
    with pytest.raises(Thrown, match=error):
        page(f"const me = client.world.mine('Walker'); {code}")
    page("client.world.mine('Walker').rename('fine')")
    page.run_until("client.world.mine('Walker').name === 'fine'")


def test_calling_faster_than_the_server_allows_throws_instead_of_ending_the_session(node):
    sim = simulation(limits=tw.Limits(calls_per_s=10))
    page = Page(node, sim)
    with pytest.raises(Thrown, match="calls_per_s=10"):
        page("for (let n = 0; n < 500; n++) client.world.mine('Walker').note(n)")
    sim.run(seconds=1)
    assert page.player.viewpoint.notes == list(range(50))


def test_a_handler_that_throws_or_names_nothing_is_reported_and_stops_no_other(node):
    before = """client.on('joined', () => { throw new Error('oops') }); client.on('joined', () => log.push(1));
                client.onMessage('Chat', () => {})"""
    page = Page(node, simulation(), before=before)
    assert page("[errors, log]") == [["UsageError: Zoo has no message Chat; it has Sample", "Error: oops"], [1]]


def test_the_login_reaches_the_game_and_a_refusal_the_page(node):
    sim = simulation(BAD)
    before = "client.joined.catch((error) => log.push(error))"
    page = Page(node, sim, "ada", "token: 'stale', options: { skin: [1, 'red'] }", before, wait=False)
    page.run_until("log.length")
    assert [(login.name, login.options) for login in sim.game.logins] == [("ada", {"skin": [1, "red"]})]
    assert page("[log[0], client.reason.cause]") == ["Refused: that token has expired", "refused"]


def test_the_page_joins_each_map_only_once_it_has_loaded_it(node):
    sim = simulation(map="cave", settings={"lives": 3})
    page = Page(node, sim, options="loadMap: (name) => new Promise((done) => log.push(() => done(name)))", wait=False)
    for joins, name in enumerate(["cave", "sky"]):
        sim.run(seconds=1)
        assert len(page.events("joined")) == joins
        page("log.pop()()")
        sim.run(seconds=1)
        assert page("[client.world.map, client.world.settings.lives]") == [name, 3]
        assert len(page.events("joined")) == joins + 1
        sim.game.change_map("sky", {"lives": 3})


def test_an_outage_loses_no_reliable_call_in_either_direction(node):
    sim = simulation(BAD, limits=tw.Limits(timeout_s=1.5))
    page = Page(node, sim, before="client.onCall('Walker', 'whisper', (_, text) => log.push(text))")
    walker = page.player.viewpoint
    for number in range(60):
        sim.network = tw.Network(loss=1.0) if 10 <= number < 45 else BAD
        page(f"client.world.mine('Walker').note({number})")
        walker.whisper(str(number))
        sim.run(seconds=0.1)
    page.run_until("log.length === 60 && client.world.mine('Walker').notes.length === 60")
    assert (walker.notes, page("log")) == (list(range(60)), [str(number) for number in range(60)])
    assert page.events("reconnecting", "resumed", "disconnected") == [["reconnecting"], ["resumed", False]]


def test_an_outage_that_outlasts_the_seat_ends_the_session_and_fails_its_requests(node):
    sim = simulation(limits=tw.Limits(timeout_s=1, resume_s=1))
    page = Page(node, sim)
    sim.network = tw.Network(loss=1.0)
    page("client.world.mine('Walker').halve(2).catch((error) => log.push(error))")
    page.run_until("log.length")
    assert page("[log[0], client.reason.cause]") == [
        "RequestFailed: disconnected: the server does not answer",
        "timeout",
    ]


def test_closing_delivers_what_was_queued_and_frees_the_seat(node):
    sim = simulation(SLOW)
    page = Page(node, sim)
    page("client.send('Sample', { text: 'x'.repeat(50_000) }); client.close(); client.close()")
    sim.run(seconds=2, until=lambda: not sim.server.players)
    assert [len(sample.text) for sample in sim.game.heard] == [50_000]
    assert len(page.events("disconnected")) == 1


def test_disconnected_is_the_last_event_even_when_a_handler_closes(node):
    page = Page(node, simulation(), before="client.on('playerJoined', () => client.close())", wait=False)
    page.run_until("client.reason")
    assert page("events")[-1][0] == "disconnected"


def test_large_messages_arrive_in_a_game_whose_bulk_socket_the_page_cannot_open(node):
    class Big(Zoo, services=[Bulk()]):
        pass

    page = Page(node, simulation(game=Big), before="client.onMessage('Sample', ({ blob }) => log.push(blob.length))")
    page.player.send(Sample(flag=True, count=0, blob=bytes(400_000)))
    page.run_until("log[0] === 400_000")


@pytest.mark.parametrize("message", ["00 ff", "01 0400", "03 c1", "04 92 09 90", "63 90"])
def test_a_malformed_message_from_the_server_ends_the_session_with_a_reason(node, message):
    page = Page(node, simulation())
    page.sim.game.logins[0].peer.send("stream", bytes.fromhex(message))
    page.run_until("client.reason")
    assert page("client.reason.cause") == "protocol"


def test_a_kick_arrives_with_its_reason(node):
    page = Page(node, simulation(SLOW))
    page.player.kick("time for bed")
    page.run_until("client.reason")
    assert page("client.reason") == {"cause": "kicked", "text": "time for bed"}


class Independent(Zoo, services=[tw.Prediction(ticking="independent")]):
    pass


@pytest.mark.parametrize("game", [Zoo, Independent])
def test_a_predicted_pawn_answers_at_once_and_needs_no_correction(node, game):
    sim, rng = simulation(SLOW, game=game), random.Random(1)
    page = Page(node, sim, before=f"client.predict('Walker', {WALK})")
    sim.run(seconds=1)
    page("globalThis.me = client.world.mine('Walker'); client.controls = { push: { x: 1, y: 0 } }")
    sim.run(ticks=2)
    assert page("me.position.x") > 0 == page("me.net.confirmed.position.x")
    for _ in range(20):
        page(f"client.controls = {{ push: [{rng.uniform(-1, 1)}, {rng.uniform(-1, 1)}], gear: 9, jump: true }}")
        sim.run(ticks=5)
    page("client.controls = null")
    sim.run(seconds=1)
    assert page("[me.position, me.jumps]") == [plain(page.player.viewpoint.position), 20]
    assert page("[client.stats.corrections, errors]") == [0, []]


def test_a_correction_is_drawn_gradually_and_a_teleport_at_once(node):
    sim = simulation(tw.Network(latency_ms=60))
    page = Page(node, sim, before=f"client.predict('Walker', {WALK})")
    sim.run(seconds=1)
    walker = page.player.viewpoint
    sim.each_frame.append(lambda: page("log.push(client.world.mine('Walker').smoothed.position.x)"))
    walker.position = 10, 0
    sim.run(seconds=1.5)
    drawn = page("log.splice(0)")
    assert (drawn[0], drawn[-1], page("client.stats.corrections")) == (0, 10, 1)
    assert all(0 <= b - a < 2 for a, b in itertools.pairwise(drawn))
    walker.position = 50, 0
    walker.net.teleport()
    sim.run(seconds=1)
    assert set(page("log")) == {10, 50}


def test_controls_work_without_a_step_function_and_stop_being_sent_at_rest(node):
    sim = simulation(SLOW)
    page = Page(node, sim, before="client.controls = { push: { x: 0, y: 1 } }")
    page.run_until("client.world.mine('Walker').position.y > 1")
    page("client.controls = {}")
    sim.run(seconds=1)
    before = page("client.stats.bytesSent")
    sim.run(seconds=2)
    assert page("client.stats.bytesSent") - before < 200


def test_a_page_that_was_frozen_has_control_again_soon(node):
    sim = simulation(SLOW)
    page = Page(node, sim, before=f"client.predict('Walker', {WALK})")
    page.frozen = True
    sim.run(seconds=5)
    page.frozen = False
    sim.run(seconds=0.5)
    page("client.controls = { jump: true }")
    sim.run(seconds=0.5)
    assert page.player.viewpoint.jumps == page("client.world.mine('Walker').jumps") == 1


def test_others_are_drawn_moving_evenly_and_turning_the_short_way(node):
    class Sky(Zoo):
        def on_tick(self, dt):
            for comet in self.world.all(Comet):
                comet.position += (6 * dt, 0, 0)
                comet.heading = (comet.heading + 300 * dt) % 360
                comet.spin = tw.Quat.from_axis_angle((0, 0, 1), 3 * dt) * comet.spin

    sim = simulation(tw.Network(latency_ms=50, jitter_ms=15, loss=0.05), game=Sky)
    sim.server.world.spawn(Comet())
    page = Page(node, sim)
    sim.run(seconds=2)
    look = (
        "const { position, heading, spin } = client.world.one('Comet').smoothed; log.push([position.x, heading, spin])"
    )
    sim.each_frame.append(lambda: page(look))
    sim.run(seconds=3)
    for (x0, heading0, spin0), (x1, heading1, spin1) in itertools.pairwise(page("log")):
        assert x1 - x0 == pytest.approx(6 / 60, rel=0.12)
        assert (heading1 - heading0) % 360 == pytest.approx(300 / 60, rel=0.12)
        assert tw.Quat(**spin0).angle_to(tw.Quat(**spin1)) == pytest.approx(3 / 60, rel=0.12)


def test_the_server_knows_which_moment_the_page_was_showing(node):
    sim = simulation(tw.Network(latency_ms=80))
    page, python = Page(node, sim), sim.connect("python")
    page("client.controls = { push: { x: 1, y: 0 } }")
    python.controls = Stick(push=(1, 0))
    sim.run(seconds=4)
    in_page, in_python = (sim.server.service(tw.Prediction).view_tick(w.owner) for w in sim.server.world.all(Walker))
    assert in_page == pytest.approx(in_python, abs=1)
    assert in_page < sim.server.tick - 4


class Prey(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
    pass


class Leap(tw.Input):
    jump: bool = tw.field(press=True)
    push: int = 0


class Hunter(tw.Actor):
    jumps: int = tw.field(predicted=True)
    lock: Prey | None = tw.field(default=None, predicted=True)

    def simulate(self, controls: Leap, dt: float) -> None:
        self.jumps += controls.jump

    @tw.on_change("jumps")
    def note(self, old):
        self.heard = old, self.jumps


class Hunt(tw.Game, actors=[Hunter, Prey]):
    def on_join(self, player):
        self.world.spawn(Hunter(), owner=player)


def hunt(node):
    """A page and a Python client, which must behave alike."""
    sim = simulation(tw.Network(latency_ms=50), game=Hunt)
    page = Page(node, sim, before="client.predict('Hunter', (me, controls) => { me.jumps += controls.jump ? 1 : 0 })")
    client = sim.connect()
    sim.run(seconds=1)
    return sim, page, client


def test_a_predicted_reference_follows_its_target_into_and_out_of_view(node):
    sim, page, client = hunt(node)
    world = sim.server.world
    prey = world.spawn(Prey())
    for hunter in world.all(Hunter):
        hunter.lock = prey
    for change, seen in ((world.hide, False), (world.show, True), (world.hide, False)):
        for player in world.players:
            change(prey, player)
        sim.run(seconds=1)
        assert (page("client.world.mine('Hunter').lock !== null"), client.mine(Hunter).lock is not None) == (seen, seen)


def test_a_change_to_a_predicted_field_is_told_after_the_correction(node):
    sim, page, client = hunt(node)
    page("void client.onChange('Hunter', 'jumps', (me, old) => log.push([old, me.jumps]))")
    for hunter in sim.server.world.all(Hunter):
        hunter.jumps = 5
    sim.run(seconds=1)
    assert (page("log"), client.mine(Hunter).heard) == ([[0, 5], [0, 5]], (0, 5))


def test_building_on_the_last_controls_does_not_press_again(node):
    sim, page, client = hunt(node)
    page("client.controls = { jump: true }")
    client.controls = Leap(jump=True)
    for push in range(5):
        sim.run(ticks=3)
        page(f"client.controls = {{ ...client.controls, push: {push} }}")
        client.controls = client.controls.replace(push=push)
    sim.run(seconds=1)
    assert [hunter.jumps for hunter in sim.server.world.all(Hunter)] == [1, 1]
