"""The table of readers. The first that recognises a file reads it."""

from thrice.history import claude, zeref
from thrice.history.source import Reader

READERS: dict[str, Reader] = {"zeref": zeref, "claude": claude}
