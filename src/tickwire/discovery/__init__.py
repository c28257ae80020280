"""Finding a game's servers on the local network, with no relay.

A `Discovery` broadcasts a question on every interface, and each discoverable server answers it directly. Servers say
nothing unasked. All those of one machine share one well-known port, to which the system copies each broadcast.

Nothing here is authenticated. So each side deals only with its own networks (`neighbours`), an answer is never larger
than its question, and a URL that was learnt this way never pins a key.
"""

from tickwire.discovery.answering import services_for
from tickwire.discovery.asking import Discovered, Discovery, discover

__all__ = ["Discovered", "Discovery", "discover", "services_for"]
