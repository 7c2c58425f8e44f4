"""Keeps from an agent what a browser sends for this server alone, by whatever tool it comes."""

from browserbridge_shared.page_messages import Answer


def without_server_fields(answer: Answer) -> Answer:
    data = answer.data or {}
    if "verdict" in data:
        data = {name: data[name] for name in data if name not in ("cause", "tokens")}
    elif isinstance(data.get("evidence"), dict):
        # A tab's facts, which fit no budget, and whose query went with its call.
        data = {
            "tabId": data.get("tabId"),
            "note": "The person allowed it. Call query_facts again.",
        }
    else:
        return answer
    return answer.model_copy(update={"data": data})
