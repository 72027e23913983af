"""Users' SQL: reading its files, telling what is safe to run, and finding what SNE would run."""
