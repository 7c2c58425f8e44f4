"""Token counts by a second o200k tokenizer, so that the extension's own is checked too."""

from functools import cache
from typing import Any

import bpe_openai  # type: ignore[import-untyped]


@cache
def _encoding() -> Any:
    return bpe_openai.get_encoding("o200k_base")


def count_tokens(text: str) -> int:
    return len(_encoding().encode(text, disallowed_special=()))
