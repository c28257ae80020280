"""A live view of a server: a page, a terminal view and a Prometheus endpoint, all showing what is in `stats`."""

from tickwire.inspector.half import InspectorServer
from tickwire.inspector.relevancy import Explanation, FieldVerdict
from tickwire.inspector.service import Inspector

__all__ = ["Explanation", "FieldVerdict", "Inspector", "InspectorServer"]
