"""The one kind of failure that thrice expects."""


class UserError(Exception):
    """Something the person can fix. The message names the cause, and `hint` the remedy."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"
