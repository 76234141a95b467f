"""A search for slow corners: every public call beside its fastest peer, on many inputs."""
