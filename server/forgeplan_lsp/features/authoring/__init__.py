"""Creates, links, renames and retires artifacts."""
