"""Speed benchmarks over HTTP. docs/speed.md says how to run them."""
