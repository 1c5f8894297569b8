"""What runs inside an exported image."""
