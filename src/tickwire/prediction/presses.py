"""`press` fields: those parts of an input that count once."""

from __future__ import annotations

from typing import Any

from tickwire.schema import Input


class Presses:
    """For one class of input."""

    def __init__(self, cls: type[Input]) -> None:
        self.kind = cls.__kind__
        self.neutral: Input = self.kind.from_wire(self.kind.to_wire(self.kind.zero()))
        """The defaults, as they would arrive."""
        self._unpressed = {field.name: field.default() for field in self.kind.fields if field.options.press}

    def of(self, controls: Input) -> dict[str, Any]:
        values = controls.__dict__
        return {name: values[name] for name, default in self._unpressed.items() if values[name] != default}

    def added(self, controls: Input, presses: dict[str, Any]) -> Input:
        return self.kind.build(list((controls.__dict__ | presses).values())) if presses else controls

    def released(self, controls: Input) -> Input:
        return self.added(controls, self._unpressed) if self.of(controls) else controls
