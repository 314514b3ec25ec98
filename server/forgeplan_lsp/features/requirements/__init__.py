"""Shows which requirements of a decision have evidence."""
