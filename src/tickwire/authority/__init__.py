"""Client-hosted physics: which client simulates which bodies."""

from tickwire.authority.client import HostingClient
from tickwire.authority.clustering import cluster
from tickwire.authority.policy import Cluster, Clustering, Occupant, Site
from tickwire.authority.server import HostingServer
from tickwire.authority.service import HostedPhysics

__all__ = ["Cluster", "Clustering", "HostedPhysics", "HostingClient", "HostingServer", "Occupant", "Site", "cluster"]
