"""TPC-DS, TPC-H and single features on SNE and its peers: `python -m benchmarks --help`."""
