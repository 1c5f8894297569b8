"""Tells people what became of each PR: `results/report.html` and `mergemine explain`."""
