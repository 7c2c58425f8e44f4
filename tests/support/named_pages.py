"""Seeded pages full of controls whose names repeat, overlap and come from odd places."""

from collections.abc import Callable
from random import Random

NAMES = [
    *["Edit", "Edit all", "Save", "Search", "Name", "Notes", "Date", "End date", "Open (3)"],
    *["Größe", "Löschen", "保存", "名前", "C++", "A/B test", "e-mail", "50%", "Item 1", "Item 12"],
    "A name that goes on for so long that no view prints all of it, " * 2,
]
TITLES = [
    *["Oak desk", "Oak desk XL", "Pine", "Pine", "INV-7", "INV-70", "1,100", "100", "東京", "Köln"],
    *["Billing", "Shipping", "bug", "bug-triage", "Save"],
    "Quarterly report of the northern region, second draft, with remarks",
    "Quarterly report of the northern region, second draft, without them",
]
BUTTONS = [
    "<button>{}</button>",
    "<a href='#{0}'>{0}</a>",
    "<span onclick=0 style='cursor: pointer'>{}</span>",
    "<button aria-label='{}'>✎</button>",
    "<i class=icon title='{}'></i>",
    "<label><input type=checkbox> {}</label>",
]
FIELDS = [
    "<p><label>{} <input></label></p>",
    "<div><label>{}</label><input placeholder='Type here'></div>",
    "<div><span>{}:</span> <textarea></textarea></div>",
    "<p><input placeholder='{}'></p>",
    "<p><input aria-label='{}'></p>",
    "<section><h3>{}</h3><div contenteditable style='border: 1px solid'></div></section>",
]
ZONE = "<div role=group aria-label='{}' class=zone></div>"
# Each event is told with the number of its element. Nothing else on the page changes.
WITNESS = """<style>
  .icon::before { content: "\\2691" }
  .zone { display: inline-block; width: 90px; height: 40px; border: 1px solid }
</style><p id=card draggable=true style="position: fixed; top: 0; right: 0">Card</p><script>
  const seen = [];
  const all = [...document.querySelectorAll("*")];
  ondragover = () => false;
  onclick = ondrop = (event) => {
    seen.push(all.indexOf(event.target));
    document.body.dataset.count = seen.length;
    return event.target.matches("input");
  };
</script>"""


def named_page(seed: int) -> str:
    random = Random(seed)
    names = random.sample(NAMES, 5)

    def some(kinds: list[str], most: int) -> list[str]:
        count = random.randint(1, most)
        return [random.choice(kinds).format(random.choice(names)) for _ in range(count)]

    def repeated(shape: str) -> str:
        buttons = " ".join(some(BUTTONS, 2))
        return "".join(shape.format(title, buttons) for title in random.sample(TITLES, 3))

    def table() -> str:
        rows = repeated("<tr><td>{}<td><input><td>{}")
        return f"<table><tr><th>Title<th>{random.choice(names)}<th>More{rows}</table>"

    def fields(shape: str) -> str:
        inside = "".join(some(FIELDS, 2))
        return "".join(shape.format(title, inside) for title in random.sample(TITLES, 2))

    parts: list[Callable[[], str]] = [
        table,
        lambda: f"<ul>{repeated('<li><span>{}</span> {}</li>')}</ul>",
        lambda: f"<div>{repeated('<div class=card><h3>{}</h3>{}</div>')}</div>",
        lambda: f"<div>{repeated('<h2>{}</h2><p>{}</p>')}</div>",
        lambda: fields("<fieldset><legend>{}</legend>{}</fieldset>"),
        lambda: fields("<section><h2>{}</h2>{}</section>"),
        lambda: f"<div>{' '.join(some(BUTTONS, 4))}</div>",
    ]
    zones = [ZONE.format(f"March {day}, 2027") for day in random.sample([1, 2, 12, 21], 2)]
    return "".join([*zones, *(part() for part in random.sample(parts, 3)), WITNESS])
