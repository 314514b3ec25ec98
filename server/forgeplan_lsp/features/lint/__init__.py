"""`lint`: every diagnostic of a workspace or a branch."""
