"""An error in OAuth's own format, which clients act on."""


class OAuthError(Exception):
    """`description` must not quote anything from the request."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(description)
        self.code = code
        self.description = description

    def to_wire(self) -> dict[str, str]:
        return {"error": self.code, "error_description": self.description}
