"""Whether SNE gives Spark's result for a query, decided on the executors at any size."""
