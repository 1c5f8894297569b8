"""ReviewBench's measures, its judge, and the comparison of agents."""
