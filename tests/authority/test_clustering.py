import math
import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickwire.authority import Cluster, Clustering, Occupant, Site, cluster
from tickwire.errors import ConfigError

STRATEGIES = ["merge", "rounds", "score"]


def line(positions, sync, pings=None, former=None):
    """Vehicle n has player n in it, counting from 1."""
    pings = pings or [50] * len(positions)
    return [
        Site(n, (x, 0, 0), sync, [Occupant(n, ping)], former)
        for n, (x, ping) in enumerate(zip(positions, pings, strict=True), start=1)
    ]


def groups(sites, **policy):
    return [each.members for each in cluster(sites, Clustering(**policy))]


def has(viewer, site):
    return math.dist(viewer.position, site.position) <= site.sync_range


def keeps_rule(members, reach):
    holds_all = [all(has(viewer, site) for site in members) for viewer in members]
    return all(holds_all) if reach == "mutual" else any(holds_all)


def gap(first, second):
    return min(math.dist(a.position, b.position) for a in first for b in second)


@pytest.mark.parametrize(
    ("positions", "warning", "sync", "mutual", "host"),
    [
        ([0, 10, 20, 70], 52, 55, [(1, 2, 3), (4,)], [(1, 2, 3, 4)]),
        ([0, 10, 20, 30, 40], 15, 35, [(1, 2, 3, 4), (5,)], [(1, 2, 3, 4, 5)]),
        ([0, 10, 50, 80], 35, 60, [(1, 2), (3, 4)], [(1, 2), (3, 4)]),
        ([0, 40, 50, 90], 15, 45, [(1,), (2, 3), (4,)], [(1,), (2, 3), (4,)]),
    ],
)
def test_vehicles_on_a_line_merge_as_documented(positions, warning, sync, mutual, host):
    assert groups(line(positions, sync), warning_range=warning, reach="mutual") == mutual
    assert groups(line(positions, sync), warning_range=warning) == host


def test_weight_on_crowdedness_keeps_the_closest_pair_together():
    sites = line([0, 10, 20, 24, 34, 44], sync=22, pings=[10, 80, 80, 80, 80, 10])
    assert groups(sites, strategy="score", warning_range=12, ping_weight=0.95) == [(1, 2, 3), (4, 5, 6)]
    assert any({3, 4} <= set(each) for each in groups(sites, strategy="score", warning_range=12, ping_weight=0.3))


@pytest.mark.parametrize("sitting", [False, True])
@pytest.mark.parametrize("between_ms", [50, 200])
@pytest.mark.parametrize(
    ("positions", "sync"),
    [
        *(([0, 10, 20, 30, 40, 50], sync) for sync in (15, 20, 25, 30, 35, 40, 45, 49)),
        ([0, 10, 20, 24, 34, 44], 22),
        ([0, 2, 14, 26, 38, 40], 30),
    ],
)
def test_good_pings_at_both_ends_of_a_line_do_not_split_it_between_them(positions, sync, between_ms, sitting):
    sites = line(positions, sync, pings=[20, *[between_ms] * 4, 20])
    for end in (0, 5) if sitting else ():
        sites[end] = sites[end]._replace(occupants=[sites[end].occupants[0]._replace(bonus=0.3)])
    clusters = cluster(sites, Clustering(strategy="score", warning_range=12))
    most = max(sum(has(viewer, site) for site in sites) for viewer in sites)
    largest = max(clusters, key=lambda each: len(each.members))
    assert len(largest.members) == most
    assert largest.host not in (1, 6)


@pytest.mark.parametrize("count", [6, 14])
def test_a_line_that_wavers_at_the_edge_of_the_sync_range_keeps_its_hosts(count):
    rng, hosts, leaders = random.Random(1), {}, []
    for _ in range(200):
        sites = [
            Site(n, (10 * n + rng.uniform(-1, 1), 0), 30, [Occupant(n, 50, 0.3 * (hosts.get(n) == n))], hosts.get(n))
            for n in range(count)
        ]
        clusters = cluster(sites, Clustering(strategy="score", warning_range=15))
        hosts = {n: host for host, members in clusters for n in members}
        leaders.append({host for host, members in clusters if len(members) > 3})
    assert all(each == leaders[20] for each in leaders[20:])


def test_a_tie_goes_to_the_larger_neighbour():
    # 2 is 10 from vehicle 1 and 10 from the pair (3 4), and the rule lets it join only one of them.
    assert groups(line([0, 10, 20, 21], sync=12), warning_range=10, reach="mutual") == [(1,), (2, 3, 4)]


def test_rounds_pair_off_before_any_cluster_grows_again():
    sites = line([0, 4, 9, 20], sync=15)
    assert groups(sites, warning_range=12, reach="mutual") == [(1, 2, 3), (4,)]
    assert groups(sites, warning_range=12, reach="mutual", strategy="rounds") == [(1, 2), (3, 4)]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_passenger_with_the_best_ping_hosts(strategy):
    sites = [Site(1, (0, 0), 50, [Occupant(7, 90), Occupant(8, 15)]), Site(2, (5, 0), 50, [Occupant(9, 40)])]
    assert cluster(sites, Clustering(strategy=strategy)) == [Cluster(host=8, members=(1, 2))]


def test_the_best_ping_does_not_host_what_it_cannot_see():
    sites = line([0, 20, 40], sync=25, pings=[5, 200, 5])
    assert cluster(sites, Clustering(warning_range=22)) == [Cluster(host=2, members=(1, 2, 3))]


def test_with_equal_pings_the_most_crowded_hosts():
    assert cluster(line([0, 10, 14, 19], sync=60))[0].host == 3


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_coincident_vehicles_share_a_host(strategy):
    sites = line([3, 3, 3], sync=60, pings=[50, 10, 50])
    assert cluster(sites, Clustering(strategy=strategy)) == [Cluster(host=2, members=(1, 2, 3))]


def test_former_mates_part_later_than_strangers_meet():
    assert groups(line([0, 35], sync=60)) == [(1,), (2,)]
    assert groups(line([0, 35], sync=60, former=0)) == [(1, 2)]
    assert groups(line([0, 38], sync=60, former=0)) == [(1,), (2,)]


def test_a_bonus_resists_a_small_challenge_but_not_a_large_one():
    def host(challenger_ms):
        return cluster([Site(1, (0, 0), 50, [Occupant(1, 60, bonus=0.2), Occupant(2, challenger_ms)])])[0].host

    assert (host(50), host(10)) == (1, 2)


def test_no_vehicles_and_an_endless_sync_range_are_fine():
    assert cluster([]) == []
    assert groups(line([0, 20, 1e9], sync=math.inf)) == [(1, 2), (3,)]


@st.composite
def layouts(draw):
    # Whole numbers, so that coincident points, ties and pairs exactly on a range all come up.
    span = draw(st.sampled_from([3, 20, 60]))
    point = st.tuples(st.integers(-span, span), st.integers(-2, 2), st.integers(-span, span))
    vehicle = st.tuples(point, st.sampled_from([15, 25, 40]), st.integers(0, 300), st.sampled_from([None, 0, 1]))
    return [
        Site(n, position, sync, [Occupant(n, ping)], former)
        for n, (position, sync, ping, former) in enumerate(draw(st.lists(vehicle, min_size=1, max_size=24)))
    ]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(layouts(), st.sampled_from(STRATEGIES), st.sampled_from(["host", "mutual"]))
def test_the_hard_rule_holds_on_any_layout(sites, strategy, reach):
    policy = Clustering(warning_range=15, strategy=strategy, reach=reach)
    clusters = cluster(sites, policy)
    assert sorted(n for each in clusters for n in each.members) == list(range(len(sites)))
    assert cluster(sites[::-1], policy) == clusters
    parts = [[sites[n] for n in each.members] for each in clusters]
    for each, members in zip(clusters, parts, strict=True):
        assert each.host in each.members
        assert all(has(sites[each.host], site) for site in members)
        assert keeps_rule(members, reach)
    if strategy != "score":
        assert not any(gap(a, b) <= 15 and keeps_rule(a + b, reach) for a, b in combinations(parts, 2))


def merge_by_the_book(sites, warning, sync, reach):
    parts = [[site] for site in sites]
    waiting = list(parts)
    while waiting:
        part = max(waiting, key=lambda a: sum(d**-2 for b in parts if b is not a and (d := gap(a, b)) <= sync))
        waiting.remove(part)
        options = [b for b in parts if b is not part and gap(part, b) <= warning and keeps_rule(part + b, reach)]
        if options:
            other = min(options, key=lambda b: gap(part, b))
            parts = [each for each in parts if each not in (part, other)] + [part + other]
            waiting = [each for each in waiting if each is not other] + parts[-1:]
    return sorted(tuple(sorted(site.id for site in part)) for part in parts)


@pytest.mark.parametrize("reach", ["host", "mutual"])
def test_merging_equals_the_rule_written_out_plainly(reach):
    for seed in range(15):
        rng = random.Random(seed)
        sites = [Site(n, (rng.uniform(0, 90), rng.uniform(0, 90)), 30, [Occupant(n, 50)]) for n in range(22)]
        assert groups(sites, warning_range=20, reach=reach) == merge_by_the_book(sites, 20, 30, reach), seed


@pytest.mark.parametrize(
    "policy", [{"ping_weight": 0}, {"ping_weight": 1}, {"strategy": "best"}, {"reach": "all"}, {"warning_range": -1}]
)
def test_a_bad_policy_is_refused_by_name(policy):
    with pytest.raises(ConfigError, match=next(iter(policy))):
        Clustering(**policy)


@pytest.mark.parametrize(
    ("site", "cause"),
    [
        (Site(4, (math.nan, 0), 50, [Occupant(1, 5)]), "vehicle 4 .* not finite"),
        (Site(4, (0, 0), 50, []), "vehicle 4 has nobody"),
        (Site(4, (0, 0), 10, [Occupant(1, 5)]), "below the warning range"),
        (Site(4, (0,), 50, [Occupant(1, 5)]), "2 numbers"),
    ],
)
def test_a_bad_site_is_refused_by_name(site, cause):
    with pytest.raises(ConfigError, match=cause):
        cluster([site])
