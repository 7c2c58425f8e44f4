"""The routes that need no bearer token."""

from starlette.routing import BaseRoute

from browserbridge_shared.settings import Settings
from browserbridge_shared.store import Store


def oauth_routes(settings: Settings, store: Store) -> list[BaseRoute]:
    return []
