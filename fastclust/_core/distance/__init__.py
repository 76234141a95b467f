"""Sources of distances, and the passes that write or add up all of them."""
