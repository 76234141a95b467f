"""Settings, threads, input checks and other plumbing that every subject shares."""
