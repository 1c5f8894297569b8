"""`reproduce=`: candidates from a published dataset, for the same jobs that mining runs."""
