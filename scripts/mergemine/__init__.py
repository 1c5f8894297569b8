"""Turn merged pull requests into Harbor tasks whose rewards are proven."""

__version__ = "0.1.0"
