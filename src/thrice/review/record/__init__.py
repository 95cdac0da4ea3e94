"""What has been decided, read back from committed files and git."""
