"""The routes, by subject. Each is one call into a use case."""
