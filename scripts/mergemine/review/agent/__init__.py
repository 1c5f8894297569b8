"""Our own reviewer, `mergemine review-agent`. Its image has only litellm beside this package."""
