"""Review cases: the earlier PR that brought in the bug which a mined fix repairs, proven by its tests."""
