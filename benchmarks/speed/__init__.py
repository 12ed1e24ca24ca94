"""Speed benchmarks over HTTP. docs/design/speed.md says how to run them."""
