"""One reader per history format: files in, events out."""
