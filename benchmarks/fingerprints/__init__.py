"""Measures fingerprint matching on the public sets that docs/reference/fingerprints.md credits."""
