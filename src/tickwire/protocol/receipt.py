"""What a sent packet carries: whom to tell of its fate."""


class Receipt:
    """Exactly one of the two is called, once for each time that it was sent."""

    def delivered(self) -> None:
        pass

    def lost(self) -> None:
        pass
