"""One detector for each kind of repetition. Each is a pure function."""
