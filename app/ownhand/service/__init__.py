"""The use cases: enrol, verify, confirm, erase, retrain."""
