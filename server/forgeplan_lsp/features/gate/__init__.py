"""The merge gate. `compare/` compares two workspaces, `rules/` judges that, and `run.py` decides."""
