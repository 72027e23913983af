"""TPC-DS and TPC-H on SNE and its peers, side by side: `python -m benchmarks --help`."""
