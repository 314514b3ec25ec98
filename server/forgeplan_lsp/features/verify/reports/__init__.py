"""Parses JUnit XML, and finds the tests that a check matches."""
