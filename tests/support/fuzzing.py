"""Hypothesis strategies that several fuzz tests share."""

from hypothesis import strategies as st

AWKWARD_TEXTS = [
    "",
    " ",
    "\0",
    "a\0b",
    "\r\nSet-Cookie: a=b",
    "\u202e٣²",
    "<script>alert(1)</script>",
    "{{ 7 * 7 }}",
    "{% for",
    "%s %(a)s {0}",
    "'; --",
    "=1+1",
    "../..",
    "9" * 5000,
]
TEXT = st.sampled_from(AWKWARD_TEXTS) | st.text(max_size=20)
ANY_TEXT = TEXT.map(lambda text: text[:300]) | st.sampled_from(["\ud800", "a\udfff"])
"""JSON can also carry half of a character."""
NUMBERS = st.one_of(
    st.integers(-2, 5),
    st.sampled_from([2**31 - 1, 2**31, 2**63, -(2**63) - 1, 10**400, -0.0, 0.005, 1.01, 5e-324]),
    st.floats(),
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | NUMBERS | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=4,
)
