"""SNE, the Spark Native Engine: what its demo, tests and benchmark share."""
