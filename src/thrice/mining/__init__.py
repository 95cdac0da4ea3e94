"""Events in, findings out. No clock, and no I/O beyond the package's own data."""
