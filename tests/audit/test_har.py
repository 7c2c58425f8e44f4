"""What a HAR file says where the recording knows little."""

import pytest
from jsonschema import ValidationError

from browserbridge_mcp.features.audit.har import har_of
from browserbridge_shared.evidence import SeenRequest
from tests.support.har import entries_of


def entry_of(**fields):
    request = {"at": 0, "id": 1, "method": "POST", "url": "https://a.test/", "resource": "fetch"}
    (entry,) = entries_of(har_of([SeenRequest.model_validate(request | fields)], "https://a.test/"))
    return entry


def test_a_recording_without_requests_is_valid_and_says_what_it_lacks():
    har = har_of([], "https://a.test/", ["Recording stopped."])
    assert entries_of(har) == [] and har["log"]["comment"].endswith("Recording stopped.")
    del har["log"]["creator"]
    with pytest.raises(ValidationError):
        entries_of(har)


def test_each_load_begins_a_page():
    seen = [("a.test/x", "fetch"), ("b.test/?q=1", "document"), ("b.test/y", "fetch")]
    requests = [
        SeenRequest(at=n, id=n, method="GET", url=f"https://{url}", resource=resource)
        for n, (url, resource) in enumerate(seen)
    ]
    har = har_of(requests, "https://b.test/")
    titles = {page["id"]: page["title"] for page in har["log"]["pages"]}
    loaded = "https://b.test/?q=%3Credacted%3E"
    assert [titles[entry["pageref"]] for entry in entries_of(har)] == ["", loaded, loaded]


def test_what_was_not_seen_is_not_passed_off_as_empty():
    entry = entry_of(withheld=True)
    assert entry["request"]["comment"] == "Not recorded: headers, cookies, query, body."
    assert "no grant" in entry["comment"] and "had not ended" in entry["comment"]
    assert entry["response"]["comment"] == "No response was seen."


def test_a_name_that_was_left_out_deep_in_a_body_is_mentioned():
    body = {"type": "array", "items": [{"type": "object", "partial": True}]}
    request = entry_of(details={"hasBody": True, "body": body})["request"]
    assert request["postData"]["text"] == "[{}]" and "left out" in request["comment"]


def test_an_address_is_a_uri_without_the_values_of_its_query():
    entry = entry_of(url="https://a.test/…/5%/%C3%A9?to=ada@a.test&bare", redirectedTo="/b?q=x")
    assert entry["request"]["url"] == "https://a.test/%E2%80%A6/5%25/%C3%A9?to=%3Credacted%3E"
    assert entry["response"]["redirectURL"] == "/b?q=%3Credacted%3E"
