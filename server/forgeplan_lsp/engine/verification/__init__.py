"""The `checks` of evidence packs: claims about tests and source files that can be verified again."""
