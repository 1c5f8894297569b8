"""The files of a Harbor task, and the checks that it must pass."""
