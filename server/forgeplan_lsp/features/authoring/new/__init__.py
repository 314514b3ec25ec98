"""Plans new artifacts: their ids, their text, and the results of evidence packs."""
