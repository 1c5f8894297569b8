"""Scripts that run inside the sandbox."""
