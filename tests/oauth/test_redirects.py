import pytest

from browserbridge_mcp.auth.oauth.errors import OAuthError
from browserbridge_mcp.auth.oauth.redirects import (
    answer_url,
    check_redirect,
    is_registered,
    shown_host,
)


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("https://claude.ai/api/mcp/auth_callback", "claude.ai"),
        ("https://App.example:8443/back?to=a@b", "app.example:8443"),
        ("http://127.0.0.1:33418", "127.0.0.1"),
        ("http://[::1]/callback", "[::1]"),
        ("cursor://anysphere.cursor-mcp/oauth/callback", "cursor://anysphere.cursor-mcp"),
        ("any://claude.ai", "any://claude.ai"),
        ("com.example.app:/callback", "com.example.app://"),
    ],
)
def test_the_person_sees_where_a_redirect_leads(uri, shown):
    check_redirect(uri)
    assert shown_host(uri) == shown


@pytest.mark.parametrize(
    "uri",
    [
        "",
        "/callback",
        "javascript://a/%0Aalert(1)",
        "JavaScript://a/",
        "data:/text",
        "file://host/etc",
        "ms-msdt:/id",
        "googlechromes://evil.example",
        "chrome-extension://id/page.html",
        "http://app.example/callback",
        "http://localhost.evil.example/",
        "http://localhost@evil.example/",
        "https://claude.ai@evil.example/",
        "https://claude.ai\\.evil.example/",
        "https://cl\u0430ude.ai/",
        "https:/evil.example",
        "https:///evil.example",
        "https://*.example/",
        "https://app.example:99999/",
        "https://app.example/#fragment",
        "https://app.example/\r\nSet-Cookie:a",
        "https://app.example/" + "a" * 1000,
    ],
)
def test_an_unsafe_redirect_is_refused(uri):
    with pytest.raises(OAuthError, match="A redirect URI must"):
        check_redirect(uri)


@pytest.mark.parametrize(
    ("uri", "matches"),
    [
        ("https://app.example/back", True),
        ("https://app.example/back/", False),
        ("https://app.example/back?a", False),
        ("https://app.example:444/back", False),
        ("http://localhost:5000/back", True),
        ("http://localhost:5000/other", False),
        ("http://localhost:5000@evil.example/back", False),
        ("http://127.0.0.1:5000/back", False),
        ("http://127.0.0.1:5000", True),
    ],
)
def test_only_a_loopback_port_may_differ(uri, matches):
    registered = ["https://app.example/back", "http://localhost/back", "http://127.0.0.1:33418/"]
    assert is_registered(uri, registered) is matches


def test_an_answer_keeps_the_query_that_was_registered():
    url = answer_url("https://app.example/?a=1", "https://b.example", "x&y", {"code": "c"})
    assert url == "https://app.example/?a=1&code=c&state=x%26y&iss=https%3A%2F%2Fb.example"
