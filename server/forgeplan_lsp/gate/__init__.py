"""The merge gate, and the comparison of two workspaces that the gate and `history` use."""
