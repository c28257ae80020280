"""Who is near whom. Vehicles are named by their index in the list of sites."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tickwire.authority.policy import Clustering, Site
from tickwire.errors import ConfigError

# 1/d² is kept as a whole number, so that sums are exact and a tie is a tie in whatever order they were added.
_CLOSENESS_AT_ONE_METRE = 1e12
# Coincident points count as a centimetre apart.
_LEAST_SQUARED_DISTANCE = 1e-4

_Indices = NDArray[np.intp]


class Neighbours:
    """Each vehicle's view of the others, in time that grows with the number of pairs in sync range."""

    closeness: list[dict[int, int]]
    """1/d² to each vehicle within sync range, of either of the two."""
    warned: list[set[int]]
    """The others within warning range."""
    holders: list[set[int]]
    """The vehicles whose occupants have this one, itself included."""
    crowdedness: list[int]

    def __init__(self, sites: Sequence[Site], policy: Clustering) -> None:
        positions, sync = _checked(sites, policy)
        self._positions, self._sync = positions, sync
        self._within: dict[tuple[int, float], set[int]] = {}
        count = len(sites)
        left, right = candidate_pairs(positions, float(sync.max()))
        squared = np.zeros(len(left))
        for axis in positions.T:
            squared += (axis[left] - axis[right]) ** 2
        held = squared <= (sync**2)[left]
        keep = np.flatnonzero((held | (squared <= (sync**2)[right])) & (left != right))
        left, right, squared, held = left[keep], right[keep], squared[keep], held[keep]

        former = np.array([np.nan if site.former_cluster is None else site.former_cluster for site in sites])
        squared[former[left] == former[right]] *= (1 - policy.hysteresis) ** 2
        closeness = np.rint(_CLOSENESS_AT_ONE_METRE / np.maximum(squared, _LEAST_SQUARED_DISTANCE)).astype(np.int64)
        warned = squared <= policy.warning_range**2

        self.closeness = list(map(dict, map(zip, _rows(count, left, right), _rows(count, left, closeness))))
        self.warned = list(map(set, _rows(count, left[warned], right[warned])))
        self.holders = list(map(set, _rows(count, left[held], right[held])))
        for index, holders in enumerate(self.holders):
            holders.add(index)
        self.crowdedness = [sum(row.values()) for row in self.closeness]

    def within(self, index: int, share: float) -> set[int]:
        """The vehicles that this one's occupants would have, if each sync range were that share of what it is."""
        if (index, share) not in self._within:
            distances = np.linalg.norm(self._positions - self._positions[index], axis=1)
            self._within[index, share] = set(np.flatnonzero(distances <= self._sync * share).tolist())
        return self._within[index, share]


def _checked(sites: Sequence[Site], policy: Clustering) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    for site in sites:
        if not site.occupants:
            raise ConfigError(f"vehicle {site.id} has nobody in it to host; leave it out of the clustering")
        if not site.sync_range >= policy.warning_range:
            raise ConfigError(
                f"vehicle {site.id} has a sync range of {site.sync_range}, "
                f"below the warning range of {policy.warning_range}; lower warning_range"
            )
    if {len(site.position) for site in sites} not in ({2}, {3}):
        raise ConfigError("the vehicles' positions must all have 2 numbers, or all 3")
    positions = np.array([tuple(site.position) for site in sites], dtype=np.float64)
    finite = np.isfinite(positions).all(axis=1)
    if not finite.all():
        site = sites[int(np.argmin(finite))]
        raise ConfigError(f"vehicle {site.id} is at {site.position}, which is not finite")
    return positions, np.array([site.sync_range for site in sites], dtype=np.float64)


def candidate_pairs(positions: NDArray[np.float64], radius: float) -> tuple[_Indices, _Indices]:
    """Every ordered pair within `radius`, and some that are not, sorted by the first of the pair.

    The grid covers the two axes along which the vehicles are most spread out, whichever way is up.
    """
    spread = np.ptp(positions, axis=0)
    plane = positions[:, np.argsort(spread)[-2:]]
    # A little over the radius, so that rounding cannot put a pair at exactly that distance two cells apart.
    cell = max(radius * 1.001, float(spread.max()) / 2**30)
    row, column = ((plane - plane.min(axis=0)) / cell).astype(np.int64).T
    stride = int(column.max()) + 3
    keys = row * stride + column
    order = np.argsort(keys, kind="stable")
    # Three cells side by side are one run of the sorted keys, so three runs cover the nine cells.
    middles = (keys[:, None] + np.array([-stride, 0, stride])).ravel()
    starts = np.searchsorted(keys[order], middles - 1, side="left")
    lengths = np.searchsorted(keys[order], middles + 1, side="right") - starts
    left = np.repeat(np.arange(len(middles)) // 3, lengths)
    return left, order[np.arange(len(left)) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)]


def _rows(count: int, owners: _Indices, values: NDArray[np.int64]) -> Iterator[list[int]]:
    """The values of each owner in turn."""
    bounds = np.searchsorted(owners, np.arange(count + 1)).tolist()
    return (values[start:stop].tolist() for start, stop in pairwise(bounds))
