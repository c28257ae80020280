"""Groups vehicles so that those that may soon touch share a host, and picks each host."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from tickwire.authority.merging import Pool
from tickwire.authority.neighbours import Neighbours
from tickwire.authority.policy import Cluster, Clustering, Site

# Added to every ping before they are compared, so that 2 ms is not twice as good as 4 ms.
_PING_FLOOR_MS = 20.0
# What a host loses for each vehicle that it leaves out, in full scores for crowdedness. At the default weights, one
# vehicle outweighs any ping and a sitting host's bonus together.
_COST_OF_LEAVING_OUT = 4.0


def cluster(sites: Sequence[Site], policy: Clustering | None = None) -> list[Cluster]:
    """Puts each vehicle in exactly one cluster. The result does not depend on the order of `sites`.

    It can be used by itself, with no game:

        sites = [Site(n, (x, 0), 55, [Occupant(player=n, ping_ms=50)]) for n, x in enumerate((0, 10, 20, 70), 1)]
        cluster(sites, Clustering(warning_range=52))  # One cluster.
        cluster(sites, Clustering(warning_range=52, reach="mutual"))  # Members (1, 2, 3) and (4,).

    `python benchmarks/clustering.py` gives the median CPU time of 31 random layouts, at 500 vehicles a km² with a sync
    range of 100 m and `reach="host"`. The targets are about a tenth of a 30 Hz tick for 200 vehicles, and at most 20
    times that for 2,000. These figures are from a shared two-core AMD EPYC with Python 3.11, compiled. With both cores
    busy, "merge" took up to 6.4 ms for 200.

    | Strategy | 200 vehicles | Of a 30 Hz tick | 2,000 vehicles | Ratio |
    |---|---:|---:|---:|---:|
    | merge | 3.5 ms | 10% | 56 ms | 16 |
    | rounds | 3.6 ms | 11% | 56 ms | 16 |
    | score | 3.1 ms | 9% | 37 ms | 12 |
    """
    if not sites:
        return []
    policy = policy or Clustering()
    sites = sorted(sites, key=lambda site: site.id)
    planner = _Planner(sites, policy)
    found = planner.by_score() if policy.strategy == "score" else planner.by_merging()
    clusters = [Cluster(host, tuple([sites[index].id for index in sorted(members)])) for host, members in found]
    return sorted(clusters, key=lambda each: each.members)


class _Planner:
    """Each strategy yields a host, and the indices of the vehicles that it takes."""

    def __init__(self, sites: Sequence[Site], policy: Clustering) -> None:
        self._sites = sites
        self._policy = policy
        self._neighbours = Neighbours(sites, policy)

    def by_merging(self) -> Iterator[tuple[int, set[int]]]:
        pool = Pool(self._neighbours, self._policy.reach == "mutual")
        if self._policy.strategy == "rounds":
            pool.merge_in_rounds()
        else:
            pool.merge_greedily()
        for group in pool.groups.values():
            _, host = self._best_scorer(group.members & group.holders, {})
            yield host, group.members

    def by_score(self) -> Iterator[tuple[int, set[int]]]:
        queue = self._connected(set(range(len(self._sites))))
        while queue:
            group = queue.pop()
            seat, host = self._best_scorer(group, self._left_out(group))
            taken = self._within_reach(seat, group)
            yield host, taken
            queue += self._connected(group - taken)

    def _left_out(self, group: set[int]) -> dict[int, int]:
        """How many fewer of the group each member has within sync range than the one that has the most.

        The sum of 1/d² is nearly as high at the end of a line as in its middle, so by itself it would let a good ping
        at the edge split the group.
        """
        if len(group) < 3:
            return {}
        counts: Counter[int] = Counter()
        for index in group:
            counts.update(self._neighbours.holders[index] & group)
        most = max(counts.values())
        return {
            index: most - count
            for index, count in counts.items()
            if count < most and not self._holds_its_own(index, group, counts, most)
        }

    def _holds_its_own(self, index: int, group: set[int], counts: Mapping[int, int], most: int) -> bool:
        """A sitting host does not lose to a rival whose lead is only in vehicles at the very edge of the sync range."""
        if not any(occupant.bonus for occupant in self._sites[index].occupants):
            return False
        within, margin = self._neighbours.within, self._policy.hysteresis / 2
        if len(within(index, 1 + margin) & group) < most:
            return False
        rivals = [rival for rival, count in counts.items() if count > counts[index]]
        return all(len(within(rival, 1 - margin) & group) <= counts[index] for rival in rivals)

    def _best_scorer(self, candidates: Collection[int], left_out: Mapping[int, int]) -> tuple[int, int]:
        """The vehicle and the player. Both parts of a score are shares of the best among the candidates."""
        crowdedness, weight = self._neighbours.crowdedness, self._policy.ping_weight
        seats = [(index, occupant) for index in sorted(candidates) for occupant in self._sites[index].occupants]
        best_seat, best = seats[0]
        if len(seats) > 1:
            ping_scale = weight * (min([occupant.ping_ms for _, occupant in seats]) + _PING_FLOOR_MS)
            crowd_scale = (1 - weight) / (max([crowdedness[index] for index in candidates]) or 1)
            top = -math.inf
            for index, occupant in seats:
                score = ping_scale / (occupant.ping_ms + _PING_FLOOR_MS) + crowd_scale * crowdedness[index]
                score -= (1 - weight) * _COST_OF_LEAVING_OUT * left_out.get(index, 0)
                if score + occupant.bonus > top:
                    top, best_seat, best = score + occupant.bonus, index, occupant
        return best_seat, best.player

    def _within_reach(self, seat: int, group: set[int]) -> set[int]:
        holders, closeness = self._neighbours.holders, self._neighbours.closeness[seat]
        taken = {seat}
        # Nearest first: under the mutual rule, each one that is taken can shut out later ones.
        for index in sorted(group.intersection(closeness), key=lambda index: (-closeness[index], index)):
            if self._policy.reach == "host":
                fits = seat in holders[index]
            else:
                fits = taken <= holders[index] and all(index in holders[member] for member in taken)
            if fits:
                taken.add(index)
        return taken

    def _connected(self, unvisited: set[int]) -> list[set[int]]:
        """Splits vehicles into groups that are connected by warning range. It empties the set that it is given."""
        groups = []
        while unvisited:
            found = [unvisited.pop()]
            for index in found:
                linked = self._neighbours.warned[index] & unvisited
                unvisited -= linked
                found += linked
            groups.append(set(found))
        return groups
