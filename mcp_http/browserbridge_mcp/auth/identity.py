"""The agent that a token belongs to."""

from pydantic import Field

from browserbridge_shared.page_messages import Agent


class Identity(Agent):
    """An agent, with the fields that only this server needs. They are never sent to a browser."""

    browsers: list[str] | None = Field(default=None, exclude=True)
    # This request only checks a browser, which must not become the agent's last one.
    is_probing: bool = Field(default=False, exclude=True)

    def may_use(self, browser_id: str) -> bool:
        return self.browsers is None or browser_id in self.browsers


OWNER = Identity(id="owner", name="owner")
