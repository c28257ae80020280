# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Finds the actors of one class near a point.

The cells wrap around at the edges, so a world needs no bounds. They lie in the plane of the two axes along which the
actors are spread furthest, so it does not matter whether y or z is up.
"""

from tickwire.replication.outbound.capture import Capture
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.storage.arrays import zeros

CELLS_PER_REACH = 2
FAR = 1e15
AXIS_SAMPLES = 64


class Grid:
    def __init__(self, capture: Capture, registry: Registry, reach: float) -> None:
        self.capture, self.registry = capture, registry
        self.reach_squared = reach * reach
        self.per_cell = CELLS_PER_REACH / reach
        self.flat = 2
        """The axis that the cells ignore."""
        self.resize(0)

    def cell_along(self, coordinate: float) -> int:
        scaled = max(min(coordinate * self.per_cell, FAR), -FAR)
        cell = int(scaled)
        return (cell - (cell > scaled)) & (self.side - 1)

    def rebuild(self) -> None:
        """A counting sort by cell."""
        table, registry = self.capture.table, self.registry
        count = table.count
        if count > self.capacity:
            self.resize(table.capacity)
        self.choose_plane()
        for cell in range(self.side * self.side + 2):
            self.starts[cell] = 0
        for row in range(count):
            index = self.capture.index[table.places[row]]
            u = registry.y[index] if self.flat == 0 else registry.x[index]
            v = registry.y[index] if self.flat == 2 else registry.z[index]
            cell = self.cells[row] = self.cell_along(v) * self.side + self.cell_along(u)
            self.starts[cell + 2] += 1
        for cell in range(2, self.side * self.side + 2):
            self.starts[cell] += self.starts[cell - 1]
        for row in range(count):
            index = self.capture.index[table.places[row]]
            at = self.starts[self.cells[row] + 1]
            self.starts[self.cells[row] + 1] = at + 1
            self.indices[at] = index
            self.points[3 * at] = registry.x[index]
            self.points[3 * at + 1] = registry.y[index]
            self.points[3 * at + 2] = registry.z[index]

    def resize(self, capacity: int) -> None:
        self.capacity = capacity
        self.side = 8
        while self.side * self.side * 4 < capacity:
            self.side *= 2
        self.starts = zeros(self.side * self.side + 2, "i")
        self.cells, self.indices, self.found = zeros(capacity, "i"), zeros(capacity, "i"), zeros(capacity + 1, "i")
        self.points = zeros(3 * capacity, "d")

    def choose_plane(self) -> None:
        table, registry = self.capture.table, self.registry
        x = y = z = 0.0
        step = table.count // AXIS_SAMPLES + 1
        row = step
        while row < table.count:
            index, first = self.capture.index[table.places[row]], self.capture.index[table.places[0]]
            x += abs(registry.x[index] - registry.x[first])
            y += abs(registry.y[index] - registry.y[first])
            z += abs(registry.z[index] - registry.z[first])
            row += step
        self.flat = 2 if z <= min(x, y) else 1 if y <= x else 0

    def search(self, x: float, y: float, z: float) -> int:
        """Put the indices of the actors within reach in `found`, and return how many there are."""
        side = self.side
        first_column = (self.cell_along(y if self.flat == 0 else x) + side - CELLS_PER_REACH) & (side - 1)
        first_line = self.cell_along(y if self.flat == 2 else z) + side - CELLS_PER_REACH
        end_column = first_column + 2 * CELLS_PER_REACH + 1
        count = 0
        for line in range(first_line, first_line + 2 * CELLS_PER_REACH + 1):
            base = (line & (side - 1)) * side
            count = self.scan(base + first_column, base + min(end_column, side), x, y, z, count)
            if end_column > side:
                count = self.scan(base, base + end_column - side, x, y, z, count)
        return count

    def strip_of(self, x: float, y: float, z: float) -> tuple[int, float]:
        return self.cell_along(y if self.flat == 2 else z) // (2 * CELLS_PER_REACH), y if self.flat == 0 else x

    def scan(self, first_cell: int, end_cell: int, x: float, y: float, z: float, count: int) -> int:
        for at in range(self.starts[first_cell], self.starts[end_cell]):
            dx, dy, dz = self.points[3 * at] - x, self.points[3 * at + 1] - y, self.points[3 * at + 2] - z
            # Written whether or not it is near, because a branch here would be mispredicted half the time.
            self.found[count] = self.indices[at]
            count += dx * dx + dy * dy + dz * dz <= self.reach_squared
        return count
