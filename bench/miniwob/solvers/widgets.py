"""Date pickers, autocomplete, sliders, spinners and the text editor."""

import colorsys
from datetime import datetime

from bench.miniwob.solvers.table import SUBMIT, ordinal, quoted, solves
from bench.tools import Tools, click, fill, find, find_all, step
from tests.support.agent import Json

HUES = {"red": 0, "orange": 36, "yellow": 60, "green": 120, "blue": 210, "purple": 270}
STYLES = {"bold": "bold", "italics": "italic", "underlined": "underline"}
MOST_STEPS = 100


def pick_date(tools: Tools, label: str, sentence: str) -> list[Json]:
    """Opens the calendar, and gives the steps that choose the sentence's date in it."""
    wanted = datetime.strptime(find(r"(\d+/\d+/\d+)", sentence)[0], "%m/%d/%Y")
    title = find(r"([A-Z][a-z]+)\s(20\d\d)", tools.act(click(label=label)))
    shown = datetime.strptime(" ".join(title), "%B %Y")
    months = (wanted.year - shown.year) * 12 + wanted.month - shown.month
    return [*[click("Next" if months > 0 else "Prev")] * abs(months), click(str(wanted.day))]


@solves("choose-date choose-date-easy choose-date-medium choose-date-nodelay")
def calendar(tools: Tools, sentence: str) -> None:
    tools.act(*pick_date(tools, "Date", sentence), SUBMIT)


@solves("use-autocomplete use-autocomplete-nodelay")
def autocomplete(tools: Tools, sentence: str) -> None:
    start, end = [*quoted(sentence), ""][:2]
    offered = tools.act(fill(start, label="Tags"))
    tools.act(click(ref=find(rf"(e\d+) \w+ {start}.*{end}$", offered)[0]), SUBMIT)


@solves("use-spinner")
def spinner(tools: Tools, sentence: str) -> None:
    tools.act(fill(sentence.split()[1], role="spinbutton"), SUBMIT)


def slide(tools: Tools, values: list[str]) -> None:
    """These sliders state no value, so the number beside each one guides the arrow keys."""
    view = tools.view
    sliders = find_all(r"^(e\d+) clickable .*slider", view)
    for ref, now, wanted in zip(sliders, find_all(r"^> (-?\d+)$", view), values, strict=False):
        way = int(wanted) - int(now)
        keys = [step("press", ref=ref, key="ArrowRight" if way > 0 else "ArrowLeft")] * abs(way)
        for first in range(0, len(keys), MOST_STEPS):
            tools.act(*keys[first : first + MOST_STEPS])


@solves("use-slider use-slider-2")
def sliders(tools: Tools, sentence: str) -> None:
    slide(tools, find_all(r"-?\d+", sentence))
    tools.act(SUBMIT)


@solves("form-sequence")
def slider_and_box(tools: Tools, sentence: str) -> None:
    slide(tools, [sentence.split()[1]])
    tools.act(step("check", role="checkbox", nth=ordinal(sentence), checked=True), SUBMIT)


def hue_of(channels: list[str]) -> int | None:
    hue, _, saturation = colorsys.rgb_to_hls(*(int(channel) / 255 for channel in channels))
    return round(hue * 360) if saturation else None


@solves("text-editor")
def editor(tools: Tools, sentence: str) -> None:
    what, style = find(r"give (?:the text )?(.*) the (?:style|color) (\w+)", sentence)
    (box,) = find(r"^(e\d+) textbox =", tools.view)
    # A double click selects a word without its full stop.
    word = what.rstrip(".,")
    stop = [step("press", key="Shift+ArrowRight")] * (len(what) - len(word))
    mark = [step("double_click", text=what, within=box), *stop]
    if what == "everything":
        mark = [step("press", ref=box, key="Control+a")]
    if style in STYLES:
        tools.act(*mark, click(f"ql {STYLES[style]}"), SUBMIT)
        return
    tools.act(*mark, click("ql picker label"))
    palette = find_all(r"(e\d+) \w+ color rgb\((\d+), (\d+), (\d+)", tools.observe(mode="controls"))
    patches = {hue_of(channels): ref for ref, *channels in reversed(palette)}
    tools.act(click(ref=patches.get(HUES[style])), SUBMIT)
