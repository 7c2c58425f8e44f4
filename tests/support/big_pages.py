"""Generated pages that are too large to keep as files."""

CUSTOMERS = [
    "Northwind",
    "Contoso",
    "Fabrikam",
    "Tailspin",
    "Litware",
    "Adventure Works",
    "Wingtip",
]
STATES = ["Paid", "Open", "Overdue"]

# Language, direction, title, menu, search, story, sentence, link and button.
SCRIPT_SAMPLES = {
    "chinese": (
        "zh", "ltr", "河湾市民服务网", "栏目", "搜索", "社区通知",
        "图书馆本周延长开放时间，居民可以在网上预约座位，也可以续借已经到期的图书。",  # noqa: RUF001
        "阅读通知", "收藏",
    ),
    "japanese": (
        "ja", "ltr", "みなと町くらしの窓口", "分類", "検索", "町からのお知らせ",
        "図書館は今週、開館時間を延長します。座席の予約と貸出の延長はウェブで手続きできます。",
        "お知らせを読む", "保存する",
    ),
    "arabic": (
        "ar", "rtl", "بوابة خدمات المدينة", "قسم", "بحث", "إعلان للسكان",
        "تمدد المكتبة ساعات عملها هذا الأسبوع، ويمكن للسكان حجز المقاعد عبر الموقع. ",
        "اقرأ الإعلان", "حفظ",
    ),
}  # fmt: skip


def long_table(rows: int) -> str:
    """Invoices, each with a button that reports its own number as `approved`."""
    body = "".join(
        f"<tr><td>INV-{number:05}<td>{CUSTOMERS[number % 7]}<td>{number * 37 % 9000 + 100}.00"
        f"<td>{STATES[number % 3]}<td><button data-n={number}>Approve</button>"
        for number in range(1, rows + 1)
    )
    return f"""<!doctype html><title>Invoices</title><main><h1>Invoices</h1>
    <table><thead><tr><th>Number<th>Customer<th>Amount<th>State<th>Action<tbody>{body}</table>
    </main><script>
    addEventListener("click", ({{ target }}) => {{
      if (!target.dataset.n) return;
      report("approved", +target.dataset.n);
      target.closest("tr").cells[3].textContent = "Approved";
    }});
    </script>"""


def portal(script: str) -> str:
    """A town's notices, with a menu, a search form and sixty long stories."""
    language, direction, title, menu, search, story, sentence, link, button = SCRIPT_SAMPLES[script]
    links = " ".join(f'<a href="/topic/{n}">{menu} {n}</a>' for n in range(1, 41))
    stories = "".join(
        f"<article><h2>{story} {n}</h2><p>{sentence * 5}</p>"
        f'<a href="/story/{n}">{link} {n}</a> <button>{button}</button></article>'
        for n in range(1, 61)
    )
    return f"""<!doctype html><html lang={language} dir={direction}><meta charset=utf-8>
    <title>{title}</title><header><nav>{links}</nav><form role=search>
    <input type=search aria-label="{search}"><button>{search}</button></form></header>
    <main><h1>{title}</h1>{stories}</main>"""
