"""Which tests prove a fix: observing both sides, deriving the lists, and the gate."""
