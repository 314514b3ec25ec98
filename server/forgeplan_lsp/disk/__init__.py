"""Finding, reading, watching, locking and writing a workspace's files."""
