"""Two workspaces compared: the edits, their effects, the merge gate's rules, and history."""
