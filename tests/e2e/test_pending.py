"""Work that a step set off and that is not over is said to be so, and its end is told later."""

import json
import threading
import time

import pytest
from websockets.sync.server import serve

from tests.support.site import Reply
from tests.support.steps import click, step
from tests.support.value_steps import select

pytestmark = pytest.mark.reuse_tab

ADVICE = 'Not over yet: use {"action":"wait"}, and do not repeat the step.'
SHOW = "out.textContent = 'Karte abgelehnt'"
SPIN = "<style>@keyframes turn {to {transform: rotate(1turn)}}</style>"


def button(handler):
    return f'<button onclick="{handler}">Go</button><p id=out></p>'


@pytest.mark.slow
def test_a_slow_request_is_pending_and_its_end_comes_with_the_next_result(open_tab, site):
    site.route("/pay", Reply(delay=7))
    brief = f"{SHOW}; setTimeout(() => out.textContent = '', 1500)"
    tab = open_tab(
        site.page(button(f"fetch('/pay?card=hush', {{method: 'POST'}}).then(() => {{{brief}}})"))
    )
    pending = {"pending": ["POST /pay", ADVICE]}
    assert tab.act(click("Go"))["effects"] == pending
    assert tab.ok("observe")["effects"] == pending
    failed = tab.call("act", steps=[step("expect", "Paid", timeoutMs=50)])
    assert (failed["error"]["code"], failed["data"].get("effects", {})) == (
        "expectation_failed",
        pending,
    )
    effects = tab.act(step("wait", timeoutMs=5500)).get("effects", {})
    assert effects == {"messages": ["Karte abgelehnt"], "finished": ["POST /pay: 200"]}
    assert "effects" not in tab.act(step("read"))


@pytest.mark.slow
@pytest.mark.parametrize(("seconds", "shown"), [(5.5, "Balance 20"), (12, "Balance 900")])
def test_a_read_has_the_new_text_or_says_that_it_is_pending(tabs, site, seconds, shown):
    site.route("/customer", Reply(delay=seconds))
    go = "location.hash = 'two'; fetch('/customer').then(() => m.innerText = 'Balance 20')"
    tab = tabs.open(site.page(f'<button onclick="{go}">Go</button><main id=m>Balance 900</main>'))
    done = tab.act(click("Go"), step("read"))
    assert done["reads"] == [shown]
    assert ("pending" in done.get("effects", {})) is (shown == "Balance 900")


@pytest.mark.smoke
def test_a_read_waits_for_a_timer_that_a_value_set(open_tab, site):
    tab = open_tab(
        site.page("""<select aria-label=Region
        onchange="setTimeout(() => m.innerHTML = 'Orders: 75', 1300)">
        <option>All<option>South</select><main id=m>Orders: 300</main>""")
    )
    assert tab.act(select("Region", "South"), step("read"))["reads"] == ["Orders: 75"]


@pytest.mark.slow
def test_a_wait_ends_with_the_work_and_what_follows_from_it(open_tab, site):
    site.route("/next", Reply(delay=1))
    tab = open_tab(site.page(button(f"setTimeout(() => fetch('/next').then(() => {SHOW}), 4000)")))
    assert tab.act(click("Go"))["effects"] == {"pending": ["a timer of 4 s", ADVICE]}
    effects = tab.act(step("wait")).get("effects", {})
    assert (effects["messages"], "pending" in effects) == (["Karte abgelehnt"], False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sign", "told"),
    [
        ("<div aria-busy=true>1</div>", "a busy indicator"),
        ("<progress></progress>", "a busy indicator"),
        (
            "<div style=\\'animation: turn 1s infinite; width: 9px; height: 9px\\'></div>",
            "a busy indicator",
        ),
        ("<i role=img aria-label=Загрузка…>⏳</i>", 'the page shows "Загрузка…"'),
    ],
    ids=["aria", "progress", "spinner", "icon"],
)
def test_a_page_that_shows_that_it_works(tabs, site, sign, told):
    tab = tabs.open(site.page(SPIN + button(f"out.innerHTML = '{sign}'")))
    assert tab.act(click("Go"))["effects"] == {"pending": [told, ADVICE]}
    tab.evaluate("out.innerHTML = ''")
    assert tab.act(step("read"))["effects"] == {"finished": [f"{told}: over"]}


@pytest.mark.slow
def test_a_socket_message_without_a_reply(open_tab, site):
    # The test site's channel does not answer an answer.
    unanswered = json.dumps({"type": "answer", "question": -1}).replace('"', "&quot;")
    tab = open_tab(site.page(button(f"socket.send('{unanswered}')")))
    tab.evaluate("""new Promise((opened) => {
        window.socket = new WebSocket(`ws://${location.host}/__channel`);
        socket.onopen = () => opened(1) })""")
    told = "a WebSocket message without a reply"
    assert tab.act(click("Go"))["effects"] == {"pending": [told, ADVICE]}


@pytest.mark.slow
def test_an_answer_that_follows_a_late_acknowledgement_is_waited_for(open_tab, site):
    def answer(socket):
        for _ in socket:
            for pause, text in [(0.5, ""), (0.06, "Karte abgelehnt")]:
                time.sleep(pause)
                socket.send(text)

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tab = open_tab(site.page(button("socket.send('pay')")))
        tab.evaluate(f"""new Promise((opened) => {{
            window.socket = new WebSocket("ws://127.0.0.1:{server.socket.getsockname()[1]}");
            socket.onmessage = ({{ data }}) => data && out.append(data);
            socket.onopen = () => opened(1) }})""")
        assert tab.act(click("Go"))["effects"] == {"messages": ["Karte abgelehnt"]}
        tab.evaluate("socket.close()")


@pytest.mark.parametrize(
    "handler",
    [
        "out.append(1); setTimeout(() => {}, 600000)",
        """this.disabled = true; setTimeout(() => { this.disabled = false; out.append(1) }, 100);
        setTimeout(() => {}, 8000)""",
        "out.append(1); clearTimeout(setTimeout(() => {}, 2000))",
        "out.append(1); (function again() { setTimeout(again, 300) })()",
        """const box = document.createElement('div'); box.role = 'status'; box.append('Saved');
        box.style = 'position: fixed'; out.after(box); setTimeout(() => box.remove(), 2500)""",
    ],
    ids=["far off", "enabled again", "cleared", "loop", "hides a toast"],
)
def test_timers_that_bring_no_answer_are_not_pending(tabs, site, handler):
    assert "pending" not in tabs.open(site.page(button(handler))).act(click("Go")).get(
        "effects", {}
    )


def test_the_page_keeps_its_timers(tabs, site):
    handler = """setTimeout((a, b) => report('got', [a, b]), 1, 'x', 2);
        setTimeout('report(`text`)'); clearTimeout(setTimeout(() => report('cleared')))"""
    tabs.open(site.page(button(handler))).act(click("Go"))
    assert (site.wait_for("got"), site.wait_for("text")) == (["x", 2], True)
    assert site.reports("cleared") == []


def test_a_failed_step_says_whether_it_changed_the_page(tabs, site):
    tab = tabs.open(
        site.page("""<input aria-label=Seats oninput="value = 5; out.textContent = 'At most five.'">
        <p id=out></p>""")
    )
    failed = tab.call("act", steps=[step("fill", label="Seats", value="40")])
    assert (failed["error"]["code"], failed["error"]["changed"]) == ("value_not_kept", True)
    assert "At most five." in failed["data"]["delta"]
    assert "changed" not in tab.error("act", steps=[click("Missing", timeoutMs=0)])


@pytest.mark.parametrize(
    "handler",
    ["document.styleSheets[0].insertRule('h1 {display: none}')", "amount.value = 2"],
    ids=["style sheet", "value"],
)
def test_a_change_without_a_mutation_is_an_effect(tabs, site, handler):
    page = "<style></style><h1>Open</h1><input id=amount aria-label=Amount value=1>"
    assert "effects" not in tabs.open(site.page(page + button(handler))).act(click("Go"))


def test_an_ellipsis_that_was_there_is_no_sign_of_work(tabs, site):
    handler = "hint.className = 'lit'; menu.ariaLabel = 'Create…'"
    page = "<p id=hint>Search…</p><div id=menu>+</div>"
    assert "effects" not in tabs.open(site.page(page + button(handler))).act(click("Go"))


@pytest.mark.slow
@pytest.mark.parametrize("agrees", [True, False])
def test_a_switch_gets_its_verdict_once_the_server_has_answered(tabs, site, agrees):
    site.route("/set", Reply(delay=5.5))
    flip = f"fetch('/set', {{method: 'POST'}}).then(() => ariaChecked = {json.dumps(agrees)})"
    tab = tabs.open(
        site.page(f'<button role=switch aria-checked=false onclick="{flip}">On</button>')
    )
    result = tab.call("act", steps=[step("check", "On", checked=True)])
    assert result.get("error", {}).get("code") == (None if agrees else "value_not_kept")
    assert "pending" not in result["data"].get("effects", {})


FOLLOW_UPS = {
    "slices": """const { port1, port2 } = new MessageChannel(); let left = 30;
        port1.onmessage = () => {
          for (const end = performance.now() + 5; performance.now() < end; );
          left-- ? port2.postMessage(0) : finish();
        };
        port2.postMessage(0)""",
    "frames": "let left = 8; (function on() { left-- ? requestAnimationFrame(on) : finish() })()",
    "a promise": "scheduler.postTask(finish, { delay: 150 })",
    "a worker": "worker.onmessage = finish; worker.postMessage(0)",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FOLLOW_UPS)
def test_a_read_waits_for_the_work_that_follows_a_first_change(tabs, site, kind):
    tab = tabs.open(
        site.page(f"""<button id=go>Go</button><main><h1 id=title>Open</h1><p id=rows>Old</main>
        <script>
          const code = "onmessage = () => setTimeout(() => postMessage(0), 50); postMessage(0)";
          const worker = new Worker(URL.createObjectURL(new Blob([code])));
          worker.onmessage = () => report("ready", true);
          const finish = () => rows.textContent = "New";
          go.onclick = () => {{ title.textContent = "Paid"; {FOLLOW_UPS[kind]} }};
        </script>""")
    )
    site.wait_for("ready")
    assert tab.act(click("Go"), step("read"))["reads"] == ["# Paid\n\nNew"]
