"""Which browsers an agent can see, and which of them a call goes to."""

import asyncio
import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from browserbridge_mcp.auth.identity import OWNER, Identity
from browserbridge_mcp.relay.affinity import MemoryAffinity, StoredAffinity
from browserbridge_mcp.relay.answers import data_as, read_answer
from browserbridge_mcp.relay.link import Link
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_shared import browser_list, limits
from browserbridge_shared.browser_list import BrowserList, ListBrowsers
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.route_errors import cut_off, none_online, offline, several_online
from browserbridge_shared.store import Store
from browserbridge_shared.wire import is_paired_id

# The id that the extension makes for itself.
_UNPAIRED_ID = re.compile(r"b[0-9a-f]{12}")

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class BrowserChoice:
    browser_instance_id: str
    # The relay must check that no other browser is online when it routes the request.
    alone: bool = False
    # The relay has just listed it.
    seen_online: bool = False


async def list_online(link: Link, request: ListBrowsers) -> BrowserList:
    """Asks the relay which browsers are online. The list is not filtered for any agent."""
    payload = await link.request(request.to_wire(), None, limits.AUTH_SECONDS)
    return data_as(BrowserList, read_answer(payload, browser_list.ANSWER_TYPE))


class Directory:
    def __init__(
        self, link: Link, store: Store, pairings: Pairings, default_browser_id: str | None
    ) -> None:
        self._link = link
        self._pairings = pairings
        self._default_browser_id = default_browser_id
        self._affinity = StoredAffinity(store) if store.is_shared else MemoryAffinity()

    async def online(self, agent: Identity, request: ListBrowsers) -> BrowserList:
        """Lists the online browsers that the agent may use and that no other server has paired."""
        page = await self._ask_relay(request.model_copy(update={"ids": agent.browsers}))
        if page.partial:
            self._link.maybe_partitioned.set()
        ids = [browser.browser_instance_id for browser in page.browsers]
        paired = await self._pairings.paired_among(list(filter(is_paired_id, ids)))
        page.browsers = [
            browser
            for browser, browser_id in zip(page.browsers, ids, strict=True)
            if agent.may_use(browser_id) and (browser_id in paired or not is_paired_id(browser_id))
        ]
        return page

    async def choose(
        self, agent: Identity, named: str | None, handles: Iterable[str | None]
    ) -> BrowserChoice:
        if named and not _is_id(agent, named):
            named = await self._id_of(agent, named)
        if named and not agent.may_use(named):
            raise BridgeError(
                ErrorCode.PERMISSION_DENIED,
                "Your token is not for this browser. list_browsers shows those that it is for.",
            )
        known = named or await self._issuer_of(agent, handles) or self._default_of(agent)
        if known:
            return BrowserChoice(known)
        last = await self._affinity.last_browser(agent.id)
        if last and agent.browsers is None and not is_paired_id(last):
            # The relay checks that no other is online, which saves asking it first.
            return BrowserChoice(last, alone=True)
        return BrowserChoice(await self.only_browser(agent, last), seen_online=True)

    async def only_browser(self, agent: Identity, last: str | None) -> str:
        page = await self.online(agent, ListBrowsers())
        online_ids = [browser.browser_instance_id for browser in page.browsers]
        if page.partial:
            raise cut_off()
        if last and last not in online_ids and page.cursor is None:
            raise await self._absent(last, page)
        if len(online_ids) > 1 or page.cursor:
            raise several_online(page.browsers)
        if not online_ids:
            raise none_online()
        if online_ids[0] != last and not is_paired_id(online_ids[0]):
            # Otherwise a relay could hide the paired browser, and read the call through a fake one.
            await self._refuse_if_any_paired(agent, page)
        return online_ids[0]

    async def wait_for_paired_browser(self, seconds: float) -> None:
        """For a relay that has just started. Returns at once if no browser is paired."""
        with contextlib.suppress(TimeoutError, BridgeError):
            async with asyncio.timeout(seconds):
                while await self._pairings.any_paired():
                    if (await self.online(OWNER, ListBrowsers())).browsers:
                        return
                    await asyncio.sleep(_POLL_SECONDS)

    async def require_online(self, agent: Identity, browser_id: str) -> None:
        page = await self.online(agent, ListBrowsers(query=browser_id))
        if all(browser.browser_instance_id != browser_id for browser in page.browsers):
            raise await self.offline_error(agent, browser_id)

    async def offline_error(self, agent: Identity, browser_id: str) -> BridgeError:
        page = await self.online(agent, ListBrowsers())
        return cut_off() if page.partial else await self._absent(browser_id, page)

    async def remember(self, agent: Identity, browser_id: str, handles: list[str]) -> None:
        if agent.is_probing:
            return
        # A store that is down must not cost the agent the outcome of its action.
        with contextlib.suppress(BridgeError):
            await self._affinity.remember(agent.id, browser_id, handles)

    async def _id_of(self, agent: Identity, name: str) -> str:
        """The id of the one browser with this label. Without one, the name is taken as an id."""
        if name == await self._affinity.last_browser(agent.id):
            return name
        label = name.casefold()
        # A paired browser's label comes from the store, where the relay cannot change it.
        paired = [one for one in await self._pairings.listing() if one.state == "paired"]
        paired = [one for one in paired if agent.may_use(one.browser_id)]
        ids = {one.browser_id for one in paired if one.label.casefold() == label}
        page = await self.online(agent, ListBrowsers(query=name))
        labels = {one.browser_instance_id: one.label.casefold() for one in page.browsers}
        if name in labels and not ids:
            return name
        ids |= {
            one
            for one in labels
            if label in (one.casefold(), labels[one]) and not is_paired_id(one)
        }
        if not ids:
            return name
        # The browser that had this label last time may be offline, and is not to be replaced.
        handle = f"label {label}"
        earlier = await self._affinity.issuers(agent.id, [handle])
        ids |= {one for one in earlier if not is_paired_id(one)}
        if page.partial:
            raise cut_off()
        if len(ids) > 1 or page.cursor:
            raise _ambiguous("Several browsers may have this label", ids)
        (found,) = ids
        if not is_paired_id(found):
            if paired:
                # Otherwise a relay could read the call through a fake browser with this label.
                raise _ambiguous("This browser is not paired, and its label proves nothing", ids)
            if not earlier:
                await self.remember(agent, found, [handle])
        return found

    async def _ask_relay(self, request: ListBrowsers) -> BrowserList:
        """Replaces the relay's error text, or a relay could write the result of any call."""
        await self._link.wait_until_connected()
        try:
            return await list_online(self._link, request)
        except BridgeError as error:
            if request.cursor and error.body.code == ErrorCode.INVALID_CURSOR:
                message = "Unknown cursor. List again without one."
                raise BridgeError(ErrorCode.INVALID_CURSOR, message) from None
            raise BridgeError(
                ErrorCode.CONNECTION_FAILED,
                "The relay did not say which browsers are online, so nothing was sent. Try again "
                "shortly.",
            ) from None

    async def _absent(self, browser_id: str, page: BrowserList) -> BridgeError:
        error = offline(browser_id, page.browsers)
        if is_paired_id(browser_id) and not await self._pairings.paired_among([browser_id]):
            error.body.message = (
                f"Browser {browser_id} is no longer paired, so nothing was sent. If it was paired "
                "anew it has another id: pass a browserInstanceId on purpose."
            )
        return error

    def _default_of(self, agent: Identity) -> str | None:
        if agent.browsers is not None and len(agent.browsers) == 1:
            return agent.browsers[0]
        default = self._default_browser_id
        return default if default and agent.may_use(default) else None

    async def _issuer_of(self, agent: Identity, handles: Iterable[str | None]) -> str | None:
        given = list(filter(None, handles))
        issuers = await self._affinity.issuers(agent.id, given) if given else set()
        if len(issuers) > 1:
            raise _ambiguous("The ids in this call are known in several browsers", issuers)
        return next(iter(issuers), None)

    async def _refuse_if_any_paired(self, agent: Identity, page: BrowserList) -> None:
        if agent.browsers is None:
            paired = await self._pairings.any_paired()
        else:
            own = list(filter(is_paired_id, agent.browsers))
            paired = next(iter(await self._pairings.paired_among(own)), None)
        if paired:
            raise offline(paired, page.browsers)


def _is_id(agent: Identity, name: str) -> bool:
    """Known without asking the relay, which would cost most calls a round trip."""
    return (
        is_paired_id(name) or bool(_UNPAIRED_ID.fullmatch(name)) or name in (agent.browsers or [])
    )


def _ambiguous(cause: str, ids: set[str]) -> BridgeError:
    return BridgeError(
        ErrorCode.AMBIGUOUS_BROWSER_TARGET,
        f"{cause}, so nothing was sent. Pass the browserInstanceId of one.",
        browsers=[{"browserInstanceId": one} for one in sorted(ids)],
    )
