"""The runner's side of the agent contract."""
