"""The table of readers. The first that recognises a file reads it, so the strictest come first."""

from thrice.history import atuin, bash, claude, codex, copilot, cursor, fish, gemini, opencode, pi, zeref, zsh
from thrice.history.source import Reader

READERS: dict[str, Reader] = {
    "opencode": opencode,
    "atuin": atuin,
    "copilot": copilot,
    "pi": pi,
    "cursor": cursor,
    "gemini": gemini,
    "codex": codex,
    "fish": fish,
    "zsh": zsh,
    "bash": bash,
    "zeref": zeref,
    "claude": claude,
}
