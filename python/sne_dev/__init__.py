"""What the tests, the benchmarks and the generated pages share. It is not in the wheel."""
