import pytest

from browserbridge_mcp.auth import registry
from browserbridge_mcp.auth.signing import Claims, TokenKind
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError
from tests.support.agent_tokens import create_token, in_store, revoke_token
from tests.support.servers import local_settings


@pytest.fixture
def settings(tmp_path, database_url):
    return local_settings(tmp_path, database_url=database_url)


def test_a_name_is_plain_unreserved_and_free(settings):
    create_token(settings, "Zoë's build-bot 2")
    for name, fault in [
        ("Zoë's build-bot 2", "exists"),
        *((name, "reserved") for name in ("owner", "Anonymous", "\uff4fwner")),
        *((name, "cannot name") for name in ("", "owner ", "a\nb", "a" * 65, "App (claude.ai)")),
    ]:
        with pytest.raises(BridgeError, match=fault):
            create_token(settings, name)


def test_a_shared_name_revokes_nobody(settings):
    twins = [
        registry.AgentRecord(id, "App (a.example)", "oauth", registry.Restrictions(), 2**32)
        for id in "12"
    ]
    in_store(settings, lambda store: [registry.add(store, twin) for twin in twins])
    for name, fault in [("App (a.example)", "Give one's id"), ("nobody", "No agent is named")]:
        with pytest.raises(BridgeError, match=fault):
            revoke_token(settings, name)
    revoke_token(settings, "1")
    assert in_store(settings, registry.entries) == twins[1:]


def test_an_expired_token_can_be_renewed_for_a_while_and_the_old_one_ends(settings):
    old = create_token(settings, "lapsed", seconds=-1)
    create_token(settings, "forgotten", seconds=-registry.RENEWABLE_SECONDS)
    create_token(settings, "other")
    assert {each.name for each in in_store(settings, registry.entries)} == {"lapsed", "other"}

    def renewed(store):
        before = registry.identity_of(store, secret_hash(old))
        entry, new = registry.renew(store, "lapsed", 60)
        assert not entry.has_expired()
        assert registry.identity_of(store, secret_hash(new)) == before
        return registry.identity_of(store, secret_hash(old))

    assert in_store(settings, renewed) is None


def test_a_new_token_with_an_expired_ones_name_inherits_nothing(settings):
    create_token(settings, "ci", seconds=-1)
    (old,) = in_store(settings, registry.entries)
    create_token(settings, "ci")
    (new,) = in_store(settings, registry.entries)
    assert new.id != old.id


def test_agents_and_their_tokens_are_bounded(settings, monkeypatch):
    monkeypatch.setattr(registry, "AGENTS", 1)
    create_token(settings, "expired", seconds=-1)
    first = create_token(settings, "live")
    with pytest.raises(BridgeError, match="has 1 agents"):
        create_token(settings, "one more")

    def known_after_more(store):
        entry = registry.find(store, "live")
        claims = Claims(TokenKind.ACCESS, entry.id, "here", 2**32)
        later = [registry.issue(store, claims, "act") for _ in range(registry.TOKENS_PER_AGENT)]
        return [bool(registry.identity_of(store, secret_hash(token))) for token in [first, *later]]

    assert in_store(settings, known_after_more) == [False] + [True] * registry.TOKENS_PER_AGENT
