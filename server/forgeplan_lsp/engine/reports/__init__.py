"""Test reports: parsing JUnit XML, and finding the tests that a `test` check matches."""
