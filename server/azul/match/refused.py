"""The error for a request that the referee turns down."""


class Refused(Exception):
    """The referee refuses a request, and nothing has changed."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
