"""Relations between pairs of entities."""
