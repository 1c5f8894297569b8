"""When no automatic recipe works, a model looks for one. docs/model.md says what it may see and do."""
