"""Puts every feature's code actions into one short list."""
