"""k-means: seeding, assignment and Lloyd's iterations."""
