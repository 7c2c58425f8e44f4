"""What `query_facts` asks about."""

from browserbridge_shared.evidence import Evidence
from browserbridge_shared.model import WireModel


class PageFacts(WireModel):
    """The `data` of a `facts_response`."""

    tab_id: int
    url: str
    evidence: Evidence
