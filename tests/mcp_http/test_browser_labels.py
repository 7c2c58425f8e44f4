"""A browser's label in place of its id."""

import asyncio

from browserbridge_cli import pairing
from tests.support.agent_tokens import create_token
from tests.support.paired_browser import PairedBrowser
from tests.support.scripted_browser import ok


async def labelled(stack, browser_id, label):
    browser = await stack.add_browser(browser_id)
    await relabel(stack, browser, label)
    return browser


async def relabel(stack, browser, label):
    await browser.peer.send(
        {"type": "browser_presence_announce", "browserInstanceId": browser.id, "label": label}
    )
    async with asyncio.timeout(20):
        while True:
            listed = (await stack.call("list_browsers", query=browser.id))["data"]["browsers"]
            if (browser.id, label) in [(one["browserInstanceId"], one["label"]) for one in listed]:
                return


async def join(stack):
    _, invitation = await asyncio.to_thread(pairing.invite, stack.settings)
    stack.browsers.append(browser := PairedBrowser(invitation))
    await browser.join()
    return browser


async def refused_ids(stack, label):
    error = await stack.error("click_element", id="e1", browserInstanceId=label)
    assert error["code"] == "ambiguous_browser_target"
    assert not any(browser.received("perform_action") for browser in stack.browsers)
    return {one["browserInstanceId"] for one in error["browsers"]}


async def test_a_whole_label_names_its_browser_and_an_id_wins(stack):
    await labelled(stack, "a", "Work")
    await labelled(stack, "b", "Work laptop")
    await labelled(stack, "c", "b")
    for name, browser_id in [("work", "a"), ("b", "b"), ("Work laptop", "b")]:
        assert await stack.call("observe", browserInstanceId=name) == ok(browser=browser_id)
    assert (await stack.error("observe", browserInstanceId="Wor"))["code"] == "browser_unavailable"


async def test_a_shared_label_is_refused_also_once_the_first_browser_is_offline(stack):
    first = await labelled(stack, "a", "Work")
    assert await stack.call("observe", browserInstanceId="Work") == ok(browser="a")
    await labelled(stack, "b", "Work")
    assert await refused_ids(stack, "Work") == {"a", "b"}
    await first.disconnect()
    assert await refused_ids(stack, "Work") == {"a", "b"}


async def test_a_label_reaches_only_the_browsers_of_the_token(stack):
    for browser_id, label in [("a", "Work"), ("b", "Work"), ("c", "Bank")]:
        await labelled(stack, browser_id, label)
    stack.use_token(await asyncio.to_thread(create_token, stack.settings, "one", browsers=["b"]))
    assert await stack.call("observe", browserInstanceId="Work") == ok(browser="b")
    assert (await stack.error("observe", browserInstanceId="Bank"))["code"] == "permission_denied"


async def test_no_unpaired_browser_gets_a_call_by_label_beside_a_paired_one(stack):
    paired = await join(stack)
    label = f"Label of {paired.id}"
    assert await stack.call("observe", browserInstanceId=label) == ok(browser=paired.id)
    await paired.disconnect()
    assert (await stack.error("observe", browserInstanceId=label))["code"] == "browser_unavailable"
    await labelled(stack, "a", label)
    await labelled(stack, label, "Home")
    assert await refused_ids(stack, label) == {paired.id, "a", label}
    assert await refused_ids(stack, "Home") == {label}
