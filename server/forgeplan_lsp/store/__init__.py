"""Everything outside the process: the disk, git and other programs."""
