"""Scripts that run inside the sandbox, on the verifier's Python."""
