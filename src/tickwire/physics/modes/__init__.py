"""The ways in which a client keeps its copy of a body in step with the authority's."""
