"""The merge gate, and the comparison of two workspaces that it rests on."""
