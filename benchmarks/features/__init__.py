"""The per-feature suite: one short query for each operator, function family and kind of input."""
