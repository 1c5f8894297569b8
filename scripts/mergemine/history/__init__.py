"""What git knows: the pull requests, their bases, and the parts of each change."""
