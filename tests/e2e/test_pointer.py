"""A click lands on its target or on nothing, and the result says which."""

import pytest

from tests.support.polling import wait_until
from tests.support.site import Reply
from tests.support.steps import PAY, click, failure, ref_of, step

pytestmark = pytest.mark.reuse_tab

SPY = "<script>addEventListener('click', e => report('clicked', e.target.id), true)</script>"
BRIEFLY = 400


@pytest.mark.smoke
def test_each_gesture_arrives_as_its_events(open_tab, site, trusted):
    tab = open_tab(
        site.page("""<button id=b>Target</button><script>
        for (const type of ['mouseenter', 'click', 'dblclick', 'contextmenu'])
          b.addEventListener(type, e => { report('event', [type, e.isTrusted]); b.after(type) })
        </script>""")
    )
    actions = ["hover", "click", "double_click", "right_click", "click"]
    done = tab.act(*[step(action, "Target") for action in actions])
    types = ["mouseenter", "click", "click", "click", "dblclick", "contextmenu", "click"]
    assert site.reports("event") == [[each, trusted] for each in types]
    assert "noEffect" not in done.get("effects", {})
    assert ("synthetic" not in done) is trusted


@pytest.mark.parametrize("handler", ["", "event.stopPropagation()"])
def test_a_right_click_leaves_the_browsers_menu_shut(tabs, site, handler):
    tab = tabs.open(
        site.page(f"""<button oncontextmenu="window.menu = event;
        report('untouched', !event.defaultPrevented); {handler}">File</button>""")
    )
    tab.act(step("right_click", "File"))
    assert site.reports("untouched") == [True]
    assert tab.evaluate("menu.defaultPrevented")


def test_hover_opens_a_menu_made_of_styles(open_tab, site, trusted):
    tab = open_tab(
        site.page(f"""<style>ul {{ display: none; margin: 0 }} nav:hover ul {{ display: block }}
        </style><nav><span>Account</span><ul><li>{PAY}</ul></nav>""")
    )
    done = tab.call("act", steps=[step("hover", "Account"), click("Pay")])
    assert done["ok"] is trusted
    assert done["data"].get("effects", {}) == ({} if trusted else {"noEffect": [0]})
    assert site.reports("paid") == ([True] if trusted else [])


def test_coordinates(open_tab, site):
    tab = open_tab(
        site.page("""<body style="margin:0"><canvas width=400 height=300
        onclick="report('at', [event.offsetX, event.offsetY])"></canvas>""")
    )
    tab.act(click(x=120, y=45))
    assert failure(tab, click(x=9000, y=45, timeoutMs=BRIEFLY))["code"] == "target_not_found"
    assert site.reports("at") == [[120, 45]]


def test_highlight_shows_the_element_and_does_not_click(open_tab, site):
    tab = open_tab(site.page(f"<div style='height:3000px'></div>{PAY}"))
    tab.act(step("highlight", "Pay"))
    assert tab.evaluate("[scrollY > 2000, pay.getAnimations().length]") == [True, 1]
    assert site.reports("paid") == []


LAYOUTS = {
    "nested scrollers": f"""<div style="height:2000px"></div>
        <div style="height:200px;overflow:auto"><div style="height:900px"></div>
        <div style="width:300px;overflow:auto">
        <div style="margin-left:2000px">{PAY}</div></div></div>""",
    "sticky header": f"""<header style="position:fixed;inset:0 0 auto;height:60vh;background:red">
        </header><div style="height:1500px"></div>{PAY}<div style="height:1500px"></div>""",
    "sticky header and footer": f"""
        <header style="position:fixed;inset:0 0 auto;height:60vh"></header>
        <footer style="position:fixed;inset:auto 0 0;height:15vh"></footer>
        <div style="height:1500px"></div>{PAY}<div style="height:1500px"></div>""",
    "smooth scrolling": f"""<html style="scroll-behavior:smooth">
        <div style="height:5000px"></div>{PAY}""",
    "sliding in": f"""{PAY}<script>pay.animate({{translate: ['900px', '0']}}, 1200)</script>""",
    "moved by script": f"""{PAY}<script>let x = 0;
        setInterval(() => pay.style.marginLeft = (x = (x + 1) % 600) + 'px', 30)</script>""",
    "shifts on hover": f"""<div id=gap></div>{PAY}<br><button id=other>Delete</button>
        <script>pay.onmouseenter = () => gap.style.height = '200px'</script>""",
    "shifts on press": f"""<div id=gap></div>{PAY}
        <script>pay.onmousedown = () => gap.style.height = '200px'</script>""",
    "half covered": f"""{PAY}<div style="position:absolute;inset:0 auto auto 0;
        width:35px;height:90px;background:red"></div>""",
    "under a spinner for a moment": f"""{PAY}<div id=veil style="position:fixed;inset:0"></div>
        <script>setTimeout(() => veil.remove(), 900)</script>""",
    "enabled late": f"""{PAY}<script>pay.disabled = true;
        setTimeout(() => pay.disabled = false, 900)</script>""",
    "redrawn on hover": f"""{PAY}<script>
        pay.onmouseenter = () => pay.replaceWith(pay.cloneNode(true))</script>""",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_target_gets_exactly_one_click(open_tab, site, layout):
    tab = open_tab(site.page(LAYOUTS[layout] + SPY))
    tab.act(click("Pay"))
    assert site.reports("clicked") == ["pay"]


@pytest.mark.smoke
def test_a_cookie_banner_is_named_and_not_clicked(open_tab, site):
    tab = open_tab(
        site.page(f"""{PAY}{SPY}<div style="position:fixed;inset:0;background:#fff">
        We use cookies <button id=agree onclick="parentNode.remove()">Agree</button></div>""")
    )
    error = failure(tab, click("Pay", timeoutMs=BRIEFLY))
    assert error["code"] == "target_obscured"
    assert "cookies" in error["message"]
    assert "Agree" in error["message"]
    assert site.reports("clicked") == []
    tab.act(click("Agree"), click("Pay"))
    assert site.reports("clicked") == ["agree", "pay"]


@pytest.mark.parametrize(
    "html",
    [
        "<button disabled>Pay</button>",
        "<fieldset disabled><button>Pay</button></fieldset>",
        "<div role=button aria-disabled=true>Pay</div>",
    ],
)
def test_a_disabled_target(tabs, site, html):
    tab = tabs.open(site.page(html + SPY))
    assert failure(tab, click("Pay", timeoutMs=BRIEFLY))["code"] == "target_disabled"
    assert site.reports("clicked") == []


SPOILERS = {
    "redrawn": "pay.onmousedown = () => pay.replaceWith(pay.cloneNode(true))",
    "disabled": "field.onblur = () => pay.disabled = true",
    "covered": "field.onblur = () => veil.hidden = false",
    "removed": "field.onblur = () => pay.remove()",
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_press_that_never_became_a_click_is_no_success(open_tab, site, spoiler):
    tab = open_tab(
        site.page(f"""<input id=field aria-label=Sum>{PAY}
        <div id=veil hidden style="position:fixed;inset:0">Check the sum</div>
        <script>{SPOILERS[spoiler]}</script>""")
    )
    result = tab.call("act", steps=[click(label="Sum"), click("Pay")])
    assert site.reports("paid") == []
    assert not result["ok"]
    assert result["error"]["step"] == 1


def test_a_control_that_acts_on_the_press_alone(open_tab, site):
    tab = open_tab(
        site.page("""<button onpointerdown="list.hidden = false">Country</button>
        <div id=list hidden style="position:fixed;inset:0;padding:90px">
        <div role=option onmousedown="report('chosen'); list.remove()">Peru</div></div>""")
    )
    tab.act(click("Country"), click("Peru"))
    assert site.reports("chosen") == [True]


def test_the_second_click_of_two_never_lands_on_what_the_first_opened(open_tab, site):
    tab = open_tab(
        site.page("""<button id=row onclick="wipe.hidden = false">Report</button>
        <button id=wipe hidden style="position:fixed;inset:0;width:100%;height:100%">Delete</button>
        <script>wipe.onclick = wipe.onmousedown = () => report('wiped')</script>""")
    )
    assert failure(tab, step("double_click", "Report"))["code"] == "outcome_unknown"
    assert site.reports("wiped") == []


def test_a_row_that_is_redrawn_between_two_clicks(open_tab, site):
    tab = open_tab(
        site.page("""<p role=button onclick="this.replaceWith(this.cloneNode(true))"
        ondblclick="report('opened')">Report</p>""")
    )
    tab.act(step("double_click", "Report"))
    assert site.reports("opened") == [True]


@pytest.mark.parametrize("framed", [False, True])
def test_a_click_opens_no_file_picker(tabs, site, framed):
    url = site.page(
        "<input id=f type=file hidden><button onclick='f.click()'>Attach</button>",
        site.other_origin,
    )
    tab = tabs.open(site.page(f"<iframe src={url}></iframe>") if framed else url)
    (dialog,) = tab.act(click("Attach"))["effects"]["dialogs"]
    assert dialog == {"type": "file picker", "answer": "dismissed: use upload"}


def test_a_ref_reaches_a_button_that_was_redrawn_since_the_look(tabs, site):
    tab = tabs.open(site.page(PAY))
    ref = ref_of(tab, "Pay")
    tab.evaluate("pay.replaceWith(pay.cloneNode(true))")
    tab.act(click(ref=ref))
    assert len(site.reports("paid")) == 1


CLOCKS = {
    "none": "",
    "seconds": "setInterval(() => clock.textContent = new Date().toTimeString(), 1000)",
    "chained timers": """(function tick() {
        clock.textContent = new Date().toTimeString(); setTimeout(tick, 250) })()""",
    "ticker": """ticks = 0;
        setInterval(() => { clock.textContent = Math.random(); ticks++ }, 50)""",
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_click_that_changes_nothing_says_so(open_tab, site, clock, trusted):
    tab = open_tab(
        site.page(f"""<button>Dead</button>{PAY}<p id=clock></p>
        <script>clock.textContent = new Date().toTimeString(); {CLOCKS[clock]}</script>""")
    )
    if clock == "ticker":
        # A ticker is known by its changes between steps, and a busy machine may not have run any.
        tab.ok("observe")
        enough = tab.evaluate("ticks") + 3
        wait_until(lambda: tab.evaluate("ticks") >= enough, "a few ticks")
    done = tab.act(click("Dead"), click("Pay"), click("Dead"), click("Dead"), click("Dead"))
    if trusted or clock == "none" or not tab.evaluate("document.hidden"):
        assert done["effects"] == {"messages": ["Paid"], "noEffect": [0, 2, 3, 4]}
    else:
        # A slowed clock may be taken for an effect. A real effect is never overlooked.
        assert 1 not in done.get("effects", {}).get("noEffect", [])


def test_a_poll_is_no_effect_of_a_click_but_another_request_is(tabs, site):
    site.route("/api", Reply("{}"))
    tab = tabs.open(
        site.page("""<button>Dead</button><button onclick="fetch('/api?do=save')">Save</button>
        <script>setInterval(() => fetch(`/api?do=poll&at=${Date.now()}`), 150)</script>""")
    )
    enough = len(site.visits("/api")) + 12
    wait_until(lambda: len(site.visits("/api")) >= enough, "polls well after the last step")
    assert tab.act(click("Dead"), click("Save"), click("Dead"))["effects"] == {"noEffect": [0, 2]}


def test_a_counter_is_not_taken_for_a_clock(open_tab, site):
    tab = open_tab(site.page("<button onclick='n.textContent++'>More</button><p id=n>0</p>"))
    assert "noEffect" not in tab.act(*[click("More")] * 6).get("effects", {})
    assert tab.evaluate("n.textContent") == "6"


def test_our_own_scrolling_is_no_effect(open_tab, site):
    tab = open_tab(site.page("<div style='height:4000px'></div><button>Dead</button>"))
    assert tab.act(click("Dead"))["effects"] == {"noEffect": [0]}


def test_scrolling(open_tab, site):
    tab = open_tab(
        site.page("""<div id=box role=region aria-label=Terms style="height:200px;overflow:auto">
        <p style="height:900px">Small print</div><div style="height:4000px"></div><p>The end""")
    )
    tab.act(step("scroll", label="Terms", direction="down"))
    assert tab.evaluate("[box.scrollTop > 100, scrollY]") == [True, 0]
    assert tab.act(step("scroll", direction="up"))["effects"] == {"noEffect": [0]}
    tab.act(step("scroll", direction="down"))
    assert 300 < tab.evaluate("scrollY") < 900
    tab.act(step("scroll", "The end"))
    assert tab.evaluate("scrollY") > 3000


def test_scrolling_loads_an_endless_list(open_tab, site):
    tab = open_tab(
        site.page("""<div style="height:3000px"></div><p id=end>Loading</p><script>
        new IntersectionObserver(([seen]) => seen.isIntersecting && end.before('Older mail'))
          .observe(end)</script>""")
    )
    tab.act(step("scroll", direction="bottom"), step("wait", "Older mail"))


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_shadow_roots(open_tab, site, mode):
    tab = open_tab(
        site.page(f"""<x-outer><template shadowrootmode={mode}><x-inner>
        <template shadowrootmode={mode}><button onclick="report('paid'); this.after('Done')">
        <slot></slot></button></template><b>Pay</b></x-inner></template></x-outer>""")
    )
    assert "noEffect" not in tab.act(click("Pay")).get("effects", {})
    assert site.reports("paid") == [True]


@pytest.mark.parametrize("crosses", [False, True], ids=["same origin", "cross origin"])
def test_nested_scrolled_frames(open_tab, site, crosses, trusted):
    gap = "<div style='height:1500px'></div>"
    inner = site.page(gap + PAY + gap)
    middle = site.page(
        f"{gap}<iframe src={inner} style='border:9px solid;padding:7px'></iframe>{gap}",
        site.other_origin if crosses else site.origin,
    )
    tab = open_tab(site.page(f"{gap}<iframe src={middle} width=600 height=400></iframe>{gap}"))
    assert tab.act(click("Pay"))["effects"] == {"messages": ["Paid"]}
    assert site.reports("paid") == [trusted]


def test_a_banner_over_a_frame(open_tab, site):
    inner = site.page(PAY, site.other_origin)
    tab = open_tab(
        site.page(f"""<iframe src={inner}></iframe>{SPY}
        <div style="position:fixed;inset:0">We use cookies</div>""")
    )
    tab.act(step("wait", "Pay"))
    error = failure(tab, click("Pay", timeoutMs=BRIEFLY))
    assert (error["code"], "cookies" in error["message"]) == ("target_obscured", True)
    assert site.reports("clicked") == site.reports("paid") == []


@pytest.mark.parametrize("origin", ["ungranted_origin", "read_only_origin"])
def test_a_frame_without_the_right_to_act_gets_no_input(tabs, site, origin):
    inner = site.page(PAY + SPY, getattr(site, origin))
    tab = tabs.open(site.page(f"<body style='margin:0'><iframe src={inner}></iframe>"))
    site.find_page(inner)
    assert failure(tab, click(x=25, y=20))["code"] == "permission_denied"
    failure(tab, click("Pay", timeoutMs=BRIEFLY))
    assert site.reports("clicked") == []


HTML_DRAG = """<ul id=list></ul><p>Nowhere</p><script>
    let held;
    for (const name of ['Ant', 'Bee', 'Cat']) {
      const item = list.appendChild(document.createElement('li'));
      Object.assign(item, {textContent: name, draggable: true, style: 'height:50px'});
      item.ondragstart = e => { held = item; e.dataTransfer.setData('text/plain', name) };
      item.ondragover = e => e.preventDefault();
      item.ondrop = e => item[e.offsetY < 25 ? 'before' : 'after'](held);
    }</script>"""
POINTER_DRAG = """<ul id=list style="user-select:none"></ul><p>Nowhere</p><script>
    let held;
    for (const name of ['Ant', 'Bee', 'Cat']) {
      const item = list.appendChild(document.createElement('li'));
      Object.assign(item, {textContent: name, style: 'height:50px'});
      item.onpointerdown = () => held = item;
      item.onpointerup = e => item[e.offsetY < 25 ? 'before' : 'after'](held);
    }</script>"""
ORDER = "[...list.children].map(item => item.textContent).join()"


@pytest.mark.parametrize("html", [HTML_DRAG, POINTER_DRAG], ids=["html", "pointer"])
def test_dragging(open_tab, site, html):
    tab = open_tab(site.page(html))
    assert "effects" not in tab.act(step("drag", "Ant", to="Cat", position="after"))
    assert tab.evaluate(ORDER) == "Bee,Cat,Ant"
    tab.act(step("drag", "Ant", to="Cat", position="before"))
    assert tab.evaluate(ORDER) == "Bee,Ant,Cat"
    refused = tab.call("act", steps=[step("drag", "Ant", to="Nowhere")])
    assert not refused["ok"] or refused["data"]["effects"] == {"noEffect": [0]}
    assert tab.evaluate(ORDER) == "Bee,Ant,Cat"


@pytest.mark.parametrize("html", [HTML_DRAG, POINTER_DRAG], ids=["html", "pointer"])
def test_dragging_to_a_place_out_of_view(open_tab, site, html):
    tab = open_tab(site.page(html + "<style>li { margin-bottom: 900px }</style>"))
    tab.act(step("drag", "Ant", to="Cat", position="after"))
    assert tab.evaluate(ORDER) == "Bee,Cat,Ant"


# Each `dragover` takes long enough for the browser to begin scrolling, if it is near an edge.
PLACES_WHILE_OVER = """<script>places = new Set();
    list.addEventListener('dragover', ({target}) => {
      if (target !== held) places.add(target.getBoundingClientRect().top);
      for (const start = Date.now(); Date.now() < start + 60;);
    })</script>"""


@pytest.mark.parametrize("pane", ["", "height: 300px; overflow: auto"], ids=["page", "pane"])
@pytest.mark.parametrize(
    ("item", "position", "to", "order"),
    [("Ant", "after", "Cat", "Bee,Cat,Ant"), ("Cat", "before", "Bee", "Ant,Cat,Bee")],
    ids=["down", "up"],
)
@pytest.mark.slow
def test_the_destination_does_not_scroll_away(tabs, site, pane, item, position, to, order):
    style = f"<style>li {{ margin-bottom: 900px }} ul {{ {pane} }}</style>"
    tab = tabs.open(site.page(HTML_DRAG + style + PLACES_WHILE_OVER), background=False)
    tab.act(step("drag", item, to=to, position=position))
    assert (tab.evaluate(ORDER), tab.evaluate("places.size")) == (order, 1)


# As in sortable libraries, a list takes the card as it passes, and then rests for a moment.
BOARD = """<style>section { float: left; width: 200px } .cards { min-height: 60px }</style>
    <section><h3>To do</h3><div class=cards id=todo>
      <p draggable=true id=card>Fix login</div></section>
    <section><h3>Doing</h3><div class=cards id=doing><p draggable=true>Refactor</div></section>
    <section><h3>Done</h3><div class=cards id=done></div></section><script>
    let restsUntil = 0, into = (list) => list;
    for (const list of [todo, doing, done]) list.ondragover = (event) => {
      event.preventDefault();
      if (into(list).contains(card) || Date.now() < restsUntil) return;
      into(list).append(card);
      restsUntil = Date.now() + 150;
    }</script>"""


def test_dragging_to_a_heading_ends_in_the_list_under_it(open_tab, site):
    tab = open_tab(site.page(BOARD))
    tab.act(step("drag", "Fix login", to="Done"))
    assert tab.evaluate("card.parentElement.id") == "done"


@pytest.mark.parametrize(("column", "title"), [("doing", "Doing"), ("todo", "To do")])
def test_a_card_that_ends_in_another_column_is_no_success(tabs, site, column, title):
    tab = tabs.open(site.page(f"{BOARD}<script>into = () => {column}</script>"))
    assert title in failure(tab, step("drag", "Fix login", to="Done"))["message"]
    assert tab.evaluate("card.parentElement.id") == column


def test_a_card_that_stays_out_of_order_is_no_success(tabs, site):
    tab = tabs.open(site.page(f"{BOARD}<script>into = () => todo</script>"))
    error = failure(tab, step("drag", "Fix login", to="Refactor", position="after"))
    assert error["code"] == "value_not_kept"


def test_a_link_that_is_disabled_by_its_style(tabs, site):
    tab = tabs.open(
        site.page(f"""<style>.disabled {{ pointer-events: none }}</style>
        <a href=/pay class="btn disabled">Pay</a>
        <li class=disabled><a href=/2>Next</a></li>{SPY}""")
    )
    assert tab.ok("observe")["view"].count("[disabled]") == 2
    assert failure(tab, click("Pay", timeoutMs=BRIEFLY))["code"] == "target_disabled"
    assert site.reports("clicked") == []


def test_dragging_a_slider_to_a_point(open_tab, site, trusted):
    tab = open_tab(site.page("<input id=r type=range aria-label=Level value=50>"))
    effects = tab.act(step("drag", label="Level", toX=600, toY=18)).get("effects", {})
    outcome = ({}, "100") if trusted else ({"noEffect": [0]}, "50")
    assert (effects, tab.evaluate("r.value")) == outcome
