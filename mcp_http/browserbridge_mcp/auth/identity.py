"""Whom a token stands for."""

from pydantic import Field

from browserbridge_shared.page_messages import Agent


class Identity(Agent):
    """An agent, with what this server alone needs to know of it, and never sends."""

    browsers: list[str] | None = Field(default=None, exclude=True)
    # This request only checks a browser, which must not become the agent's last one.
    is_probing: bool = Field(default=False, exclude=True)

    def may_use(self, browser_id: str) -> bool:
        return self.browsers is None or browser_id in self.browsers


OWNER = Identity(id="owner", name="owner")
