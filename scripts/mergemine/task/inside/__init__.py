"""Scripts that are copied into a sandbox and run there. They are never imported from here."""
