"""Turns plain ADRs into artifacts."""
