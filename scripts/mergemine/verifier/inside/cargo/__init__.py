"""Prepares and runs a Rust project's tests. It runs on the verifier's Python, inside the sandbox."""
