"""The `swebench` and `publish` targets: a run's tasks, in the forms that others take them in."""
