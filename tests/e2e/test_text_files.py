"""Charsets, and files that are too long to page through."""

import pytest

from tests.support.downloads import downloaded
from tests.support.site import Site
from tests.support.tabs import Tabs

CZECH = "Jméno;Město\nDvořák;Plzeň"
JAPANESE = "名前,都市,金額\n山田太郎,東京,1200"
ORDERS = "".join(f"Order {n},Paper for the office\n" for n in range(10))
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "named"),
    [
        ("Zoë;12 €\nRené;Crème brûlée", "cp1252", "", "windows-1252"),
        (JAPANESE, "shift_jis", "", "shift_jis"),
        ("Ad;Şehir\nAyşe;İzmir", "cp1254", "; charset=windows-1254", "windows-1254"),
        pytest.param("name,city\nAda\0,Bath", "utf-8", "", None, marks=slow),
        pytest.param(CZECH, "cp1250", "", "windows-1250", marks=slow),
        pytest.param(ORDERS + "Muñoz,Málaga", "cp1252", "", "windows-1252", marks=slow),
        pytest.param(ORDERS + "Tea,£3.50", "cp1252", "", "windows-1252", marks=slow),
        pytest.param(CZECH, "utf-16-le", "", "utf-16le", marks=slow),
        pytest.param(CZECH, "utf-16", "; charset=utf-8", "utf-16le", marks=slow),
        pytest.param(CZECH, "utf-8-sig", "; charset=iso-8859-1", None, marks=slow),
        pytest.param(CZECH, "utf-8", "; charset=binary", None, marks=slow),
    ],
)
def test_a_charset_is_declared_or_detected(
    tabs: Tabs, site: Site, text: str, encoding: str, declared: str, named: str | None
) -> None:
    content = text.replace("\n", "\r\n").encode(encoding)
    tab, file = downloaded(tabs, site, content, "pay.csv", f"text/csv{declared}")
    result = tab.ok("observe", file=file)
    assert (result["view"], result.get("charset")) == (text, named)


def test_the_agent_can_name_the_charset(tabs: Tabs, site: Site) -> None:
    tab, file = downloaded(tabs, site, CZECH.encode("cp1250"), "a.csv", "text/csv; charset=utf-8")
    assert tab.ok("observe", file=file)["view"].startswith("(Some bytes are not valid utf-8")
    result = tab.ok("observe", file=file, charset="cp1250")
    assert (result["view"], result["charset"]) == (CZECH, "windows-1250")
    error = tab.error("observe", file=file, charset="klingon")
    assert (error["code"], error["message"][:8]) == ("invalid_tool_input", "charset:")


def test_a_stray_byte_is_named_as_the_cause_and_can_be_overridden(tabs: Tabs, site: Site) -> None:
    tab, file = downloaded(tabs, site, "Müller;Köln\n".encode() + b"Caf\xe9;x", "towns.csv")
    guessed = tab.ok("observe", file=file)
    assert guessed["charset"] and "not valid UTF-8" in guessed["charsetNote"]
    note, *lines = tab.ok("observe", file=file, charset="utf-8")["view"].splitlines()
    assert "not valid utf-8" in note
    assert lines == ["Müller;Köln", "Caf\ufffd;x"]


@slow
def test_a_query_searches_a_file_of_the_largest_size(tabs: Tabs, site: Site) -> None:
    rows = (f"R{n:06},some words that fill the row out,Tr0ub4dor&{n}\n" for n in range(900_000))
    content = f"row,note,password\n{''.join(rows)}".encode()
    assert 48 < len(content) / 2**20 < 50
    tab, file = downloaded(tabs, site, content, "long.csv")
    found = tab.ok("observe", file=file, query="R899999")["view"]
    assert found == "R899999,some words that fill the row out,[secret, reveal:true]"
    assert "Nothing matches" in tab.ok("observe", file=file, query="Tr0ub4dor&899999")["view"]
    assert tab.ok("observe", file=file)["view"].startswith("(The cursor reaches the first 10%")
