"""Whom a token stands for."""

from pydantic import Field

from browserbridge_shared.page_messages import Agent


class Identity(Agent):
    """An agent, with the one limit that this server enforces alone and never sends."""

    browsers: list[str] | None = Field(default=None, exclude=True)

    def may_use(self, browser_id: str) -> bool:
        return self.browsers is None or browser_id in self.browsers


OWNER = Identity(id="owner", name="owner")
