"""What a change did to trust: its edits, their effects, and whether those were earned."""
