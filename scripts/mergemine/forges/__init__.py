"""What GitHub and GitLab know and git lacks: text, linked issues, drafts, and where each PR landed."""
