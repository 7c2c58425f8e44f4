import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from browserbridge_mcp.features.flows.draft import draft_of
from browserbridge_mcp.features.flows.flow import parse_flow
from browserbridge_shared.trail import Trail

PAGE = {"tabId": 1, "url": "https://a.example/cart"}
CHECK = {**PAGE, "step": {"action": "expect", "text": "Saved"}}


def drafted(*entries):
    return draft_of(Trail.model_validate({"steps": entries}).steps)


@settings(max_examples=150, deadline=None)
@given(st.text() | st.sampled_from(["no", "007", "a #1", "1,000", "~", "*a", " a ", "a: b"]))
def test_any_value_reads_back_as_it_was(value):
    step = {"action": "fill", "fields": [["Note", value], ["Sum", "1"]]}
    flow = parse_flow(drafted({**PAGE, "step": step}, CHECK).text().encode(), "draft")
    assert flow.steps[1].step.to_wire() == step


def test_a_change_of_tab_a_gap_and_a_missing_check_are_told():
    click = {"action": "click", "text": "Pay"}
    draft = drafted(
        {**PAGE, "step": click},
        {"note": "Left\nout."},
        {"tabId": 2, "url": "https://b.example/?token=…", "step": click},
    )
    assert [step["action"] for step in yaml.safe_load(draft.text())["steps"]] == [
        "navigate",
        "click",
        "open_tab",
        "click",
    ]
    assert draft.origin == "https://a.example"
    for words in ["# TODO: Left out.", "changed tabs", "secret was taken out", "must be true"]:
        assert words in draft.text()


def test_a_label_cannot_pick_a_variable_that_is_already_set():
    def secret(label):
        field = {"field": label, "origin": "https://a.example"}
        return {**PAGE, "step": {"action": "fill", "label": label}, "secret": field}

    draft = drafted(secret("GitHub token"), secret("密码"), secret("暗証"), secret("密码"), CHECK)
    assert [one.variable for one in parse_flow(draft.text().encode(), "draft").steps[1:-1]] == [
        "FLOW_GITHUB_TOKEN",
        "FLOW_SECRET",
        "FLOW_SECRET_3",
        "FLOW_SECRET",
    ]
