"""From a pull request to an environment in which its tests run."""
