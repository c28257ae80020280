"""The *merge* strategy: the most crowded cluster joins its nearest neighbour, until nothing merges."""

from heapq import heapify, heappop, heappush

from tickwire.authority.neighbours import Neighbours


class Group:
    """A cluster in the making. It takes over the sets and dicts that it is given, and edits them."""

    def __init__(self, key: int, closeness: dict[int, int], warned: set[int], holders: set[int]) -> None:
        self.key = key
        self.members = {key}
        # To the nearest member of each other group.
        self.closeness = closeness
        self.crowdedness = sum(closeness.values())
        self.warned = warned
        # The vehicles that have every member. Those that are members themselves may host.
        self.holders = holders
        self.last_round = -1


class Pool:
    """The groups that have not been absorbed, by key."""

    def __init__(self, neighbours: Neighbours, mutual: bool) -> None:
        self.mutual = mutual
        self.groups = {
            key: Group(key, neighbours.closeness[key], neighbours.warned[key], neighbours.holders[key])
            for key in range(len(neighbours.closeness))
        }

    def merge_greedily(self) -> None:
        queue = [(-group.crowdedness, group.key) for group in self.groups.values()]
        heapify(queue)
        while queue:
            priority, key = heappop(queue)
            group = self.groups.get(key)
            if group is None:
                continue
            # A merge only ever lowers a bystander's crowdedness, so its entry can wait until it comes up.
            if group.crowdedness == -priority:
                partner = self.find_partner(group, -2)
                if partner is None:
                    continue  # A neighbour that grows later will look at this group again.
                group = self.merge(group, partner)
            heappush(queue, (-group.crowdedness, group.key))

    def merge_in_rounds(self) -> None:
        """As above, but a group merges at most once a round, so that neighbours grow at the same pace."""
        number = 0
        count = -1
        while count != len(self.groups):
            count = len(self.groups)
            for _, key in sorted([(-group.crowdedness, group.key) for group in self.groups.values()]):
                group = self.groups.get(key)
                if group is None or group.last_round == number:
                    continue
                partner = self.find_partner(group, number)
                if partner is not None:
                    group = self.merge(group, partner)
                    group.last_round = number
            number += 1

    def find_partner(self, group: Group, busy_round: int) -> Group | None:
        """The nearest group in warning range that keeps the hard rule; of equals, the larger."""
        ranked = []
        for key in group.warned:
            other = self.groups[key]
            if other.last_round != busy_round:
                ranked.append((group.closeness[key], len(other.members), -key))
        ranked.sort(reverse=True)
        for rank in ranked:
            other = self.groups[-rank[2]]
            if self.keeps_rule(group, other):
                return other
        return None

    def keeps_rule(self, first: Group, second: Group) -> bool:
        if self.mutual:
            return first.members <= second.holders and second.members <= first.holders
        return not (
            (first.members & first.holders).isdisjoint(second.holders)
            and (second.members & second.holders).isdisjoint(first.holders)
        )

    def merge(self, kept: Group, gone: Group) -> Group:
        # The work is in the neighbours of the group that goes, so let that be the one with fewer.
        if len(kept.closeness) < len(gone.closeness):
            kept, gone = gone, kept
        del self.groups[gone.key]
        del gone.closeness[kept.key]
        kept.crowdedness -= kept.closeness.pop(gone.key)
        for key, closeness in gone.closeness.items():
            other = self.groups[key]
            del other.closeness[gone.key]
            before = kept.closeness.get(key, 0)
            if closeness >= before:
                kept.closeness[key] = other.closeness[kept.key] = closeness
                kept.crowdedness += closeness - before
                other.crowdedness -= before
            else:
                other.crowdedness -= closeness
        gone.warned.remove(kept.key)
        kept.warned.remove(gone.key)
        for key in gone.warned:
            other = self.groups[key]
            other.warned.remove(gone.key)
            other.warned.add(kept.key)
        kept.warned |= gone.warned
        kept.members |= gone.members
        kept.holders &= gone.holders
        return kept
