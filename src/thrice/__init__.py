"""Do it three times, get a skill."""

# The hook imports this package on every agent turn, so it must stay free of imports.
__version__ = "0.1.0"
