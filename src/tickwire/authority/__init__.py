"""Client-hosted physics: which client simulates which bodies."""

from tickwire.authority.clustering import cluster
from tickwire.authority.policy import Cluster, Clustering, Occupant, Site

__all__ = ["Cluster", "Clustering", "Occupant", "Site", "cluster"]
