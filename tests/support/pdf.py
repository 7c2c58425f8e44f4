"""Small PDFs, written from scratch."""

import zlib
from collections.abc import Sequence

# Text, and its place in points from the page's lower left corner.
Placed = tuple[str, int, int]


def pdf_of(*pages: Sequence[Placed]) -> bytes:
    return pdf_of_streams([_drawing(page) for page in pages])


def lines(*texts: str) -> list[Placed]:
    return [(text, 72, 760 - 16 * row) for row, text in enumerate(texts)]


def endless_pdf() -> bytes:
    """A few kilobytes that draw one word 10^12 times: each form draws the next a hundred times."""
    forms = [f"/F{level + 1} Do ".encode() * 100 for level in range(6)]
    return pdf_of_streams([b"/F0 Do"], [*forms, _drawing(lines("again"))])


def pdf_of_streams(pages: Sequence[bytes], forms: Sequence[bytes] = ()) -> bytes:
    first_page = 4 + len(forms)
    names = " ".join(f"/F{index} {4 + index} 0 R" for index in range(len(forms)))
    resources = f"/Resources<</Font<</Text 3 0 R>>/XObject<<{names}>>>>"
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        *(_stream(form, f"/Subtype/Form/BBox[0 0 595 842]{resources}") for form in forms),
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{resources}{contents}>>".encode(), _stream(page)]
    body = b"%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + (table + trailer).encode()


def _drawing(page: Sequence[Placed]) -> bytes:
    commands = [f"BT /Text 11 Tf {x} {y} Td ({text}) Tj ET" for text, x, y in page]
    return "\n".join(commands).encode("cp1252")


def _stream(content: bytes, entries: str = "") -> bytes:
    packed = zlib.compress(content)
    head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>"
    return head.encode() + b"\nstream\n" + packed + b"\nendstream"
