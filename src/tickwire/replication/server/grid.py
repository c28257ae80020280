# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Finds the actors of one class near a point.

The cells wrap around at the edges, so a world needs no bounds. They lie in the plane of the two axes along which the
actors are spread furthest, so it does not matter whether y or z is up. They are a little larger than the search
needs, so an actor can stray from its cell for some ticks before all are sorted again.
"""

from tickwire.replication.server.capture import Capture
from tickwire.replication.server.registry import Registry
from tickwire.session import prefetch
from tickwire.world.storage.arrays import zeros

CELLS_PER_REACH = 2
SLACK = 0.1
"""How far an actor may stray, as a share of the reach."""
FAR = 1e15
AXIS_SAMPLES = 64


class Grid:
    def __init__(self, capture: Capture, registry: Registry, reach: float) -> None:
        self.capture, self.registry = capture, registry
        self.reach_squared = reach * reach
        self.slack = SLACK * reach
        self.per_cell = CELLS_PER_REACH / (reach + 1.001 * self.slack)
        self.flat = 2
        """The axis that the cells ignore."""
        self.resize(0)

    def cell_along(self, coordinate: float) -> int:
        scaled = max(min(coordinate * self.per_cell, FAR), -FAR)
        cell = int(scaled)
        return (cell - (cell > scaled)) & (self.side - 1)

    def refresh(self) -> None:
        """Call it after each `run` of the capture."""
        if self.capture.repopulated or not self.follow():
            self.capture.repopulated = False
            self.rebuild()

    def follow(self) -> bool:
        """Move the points of those that moved. False if one has strayed too far."""
        capture, registry = self.capture, self.registry
        for position in range(capture.mover_count):
            place = capture.movers[position]
            index, at = capture.index[place], 3 * self.ranks[place]
            x, y, z = registry.x[index], registry.y[index], registry.z[index]
            u, v = y if self.flat == 0 else x, y if self.flat == 2 else z
            if abs(u - self.filed[2 * place]) > self.slack or abs(v - self.filed[2 * place + 1]) > self.slack:
                return False
            self.points[at], self.points[at + 1], self.points[at + 2] = x, y, z
        return True

    def rebuild(self) -> None:
        """A counting sort by cell."""
        table, registry = self.capture.table, self.registry
        if self.capture.capacity > self.capacity:
            self.resize(self.capture.capacity)
        self.choose_plane()
        for cell in range(self.side * self.side + 2):
            self.starts[cell] = 0
        for row in range(table.count):
            place = table.places[row]
            index = self.capture.index[place]
            u = self.filed[2 * place] = registry.y[index] if self.flat == 0 else registry.x[index]
            v = self.filed[2 * place + 1] = registry.y[index] if self.flat == 2 else registry.z[index]
            cell = self.cells[row] = self.cell_along(v) * self.side + self.cell_along(u)
            self.starts[cell + 2] += 1
        for cell in range(2, self.side * self.side + 2):
            self.starts[cell] += self.starts[cell - 1]
        for row in range(table.count):
            place = table.places[row]
            index = self.capture.index[place]
            at = self.ranks[place] = self.starts[self.cells[row] + 1]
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
        self.ranks, self.filed = zeros(capacity, "i"), zeros(2 * capacity, "d")
        """By place: where the sort put the actor, and where in the plane it was then."""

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
        for line in range(first_line, first_line + 2 * CELLS_PER_REACH + 1):
            base = (line & (side - 1)) * side
            first, end = self.starts[base + first_column], self.starts[base + min(end_column, side)]
            prefetch.prefetch_cells(self.points, self.indices, first, end)
        count = 0
        for line in range(first_line, first_line + 2 * CELLS_PER_REACH + 1):
            base = (line & (side - 1)) * side
            count = self.scan(base + first_column, base + min(end_column, side), x, y, z, count)
            if end_column > side:
                count = self.scan(base, base + end_column - side, x, y, z, count)
        return count

    def strip_of(self, x: float, y: float, z: float) -> tuple[int, float]:
        """A sort key that puts points near each other side by side: strips of cells, each in order."""
        return self.cell_along(y if self.flat == 2 else z) // (2 * CELLS_PER_REACH), y if self.flat == 0 else x

    def scan(self, first_cell: int, end_cell: int, x: float, y: float, z: float, count: int) -> int:
        for at in range(self.starts[first_cell], self.starts[end_cell]):
            dx, dy, dz = self.points[3 * at] - x, self.points[3 * at + 1] - y, self.points[3 * at + 2] - z
            # Written whether or not it is near, because a branch here would be mispredicted half the time.
            self.found[count] = self.indices[at]
            count += dx * dx + dy * dy + dz * dz <= self.reach_squared
        return count
