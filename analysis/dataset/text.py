"""Keep free text from becoming a formula, number, date or missing value, reversibly."""

import re
from functools import lru_cache

# A spreadsheet that expects another separator starts a new cell after any of these.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = re.compile(_CELL_START + r"""(?=[ "]*[=+\-@'＝＋－＠])""")
_MARK = re.compile(_CELL_START + "'")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,10}")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# pandas and R read these very spellings as no answer at all.
_MISSING = "(?-i:None|NA|N/A|n/a|NULL|null|NaN|nan|<NA>)"
_CONVERTED = re.compile(
    rf"\s.*|#.*|true|false|{_MISSING}|(?=.*\d)(?>{_MONTH}|[ap]m|[\d\s.,:/%$€£()e+-])+",
    re.IGNORECASE | re.DOTALL,
)


@lru_cache(maxsize=256)
def protect(text: str) -> str:
    """Put an apostrophe wherever a spreadsheet would read something other than this text.

    >>> protect("=1+1"), protect("3/4"), protect("34"), protect("I praised it")
    ("'=1+1", "'3/4", '34', 'I praised it')
    """
    if _WHOLE.fullmatch(text):
        return text
    marked = without_formulas(text)
    return "'" + marked if marked[:1] != "'" and _CONVERTED.fullmatch(text) else marked


def without_formulas(text: str) -> str:
    return _FORMULA.sub(r"\1'", text)


def restore(cell: str) -> str:
    """Undo `protect`."""
    return _MARK.sub(r"\1", cell)
