"""Client-hosted physics: which client simulates which bodies.

The server gives each body to at most one client, as a `Lease`. The body's `epoch` names the lease on the wire, so what
was sent under an earlier one is told apart and ignored. A body without a lease is the server's.

    fitness      every client beats, and the server answers; from that it knows who could host
    planning     twice a second, and when a host fails: a fit host for each body, by `clustering`
    relay        server to host: the followers' controls, of which only the newest count
    orders       server to host: impulses and presses, each of which must act once
    pacing       host to server: no more uploads than the host's work budget pays for
    referee      host to server: the checks on an uploaded state, which then replicates as any field does

Nothing about a body is sent to a client that does not see it, or taken from one, whatever its lease says.
"""

from tickwire.authority.client import HostingClient
from tickwire.authority.clustering import cluster
from tickwire.authority.policy import Cluster, Clustering, Occupant, Site
from tickwire.authority.server import HostingServer
from tickwire.authority.service import HostedPhysics

__all__ = ["Cluster", "Clustering", "HostedPhysics", "HostingClient", "HostingServer", "Occupant", "Site", "cluster"]
