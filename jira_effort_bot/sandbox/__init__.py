"""A stand-in for Jira, for the demo, the tests and the benchmarks."""
