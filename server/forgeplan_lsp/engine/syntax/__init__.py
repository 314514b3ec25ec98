"""Text into records. A parser returns what it understood, and problems with their places."""
