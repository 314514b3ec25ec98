"""Creates drafts and evidence packs: `new` and Add Evidence."""
