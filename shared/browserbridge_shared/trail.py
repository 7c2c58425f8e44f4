"""An agent's last steps, as `flow draft` gets them."""

from browserbridge_shared.model import WireModel
from browserbridge_shared.steps import Step


class Trail(WireModel):
    """The `data` of a `trail_response`."""

    steps: list[Step]
