"""The client: from those bytes back to actors."""
