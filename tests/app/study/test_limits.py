import tomllib

import pytest

from app.study import sandbox
from app.study.loading import build_study
from app.study.rendering import pages
from app.study.templates import BUILT_IN
from app.study.toml_text import parse_toml
from teaching.errors import InputError


def prompt(text):
    study = build_study({"survey": [{"id": "a", "kind": "text", "prompt": text}]})
    return pages(study, "q0").survey[0].prompt


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ 9**(9**9) }}", "more than 2 seconds"),
        ("{{ 'x' * 10**10 }}", "250 MB"),
        (
            "{% for a in range(100000) %}{% for b in range(100000) %}x{% endfor %}{% endfor %}",
            "400,000 characters",
        ),
        ("{{ 2 ** nobody }}", "'nobody' is undefined"),
    ],
)
def test_a_text_that_would_take_too_much_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=f"In question a: .*{message}"):
        prompt(text)


def test_loops_and_sums_of_a_usual_size_work():
    assert prompt("{% for n in range(dogs) %}{{ n * max_steps }}é{% endfor %}") == "0é40é80é"


def test_the_built_in_texts_need_no_process_of_their_own():
    before = sandbox._fill_apart.cache_info()
    build_study({"name": "Unlike any other"})
    assert sandbox._fill_apart.cache_info() == before


@pytest.mark.parametrize(
    "typed",
    [
        "name = “Bo’s dogs”\nwaves = [“a”, ‘b’] # “c",
        "name\u00a0=\u00a0„Bo’s dogs“\n\u00a0 waves = ['a',\u202f”b”]",
    ],
)
def test_a_word_processors_quotes_and_spaces_are_read_as_plain_ones(typed):
    assert parse_toml(typed) == {"name": "Bo’s dogs", "waves": ["a", "b"]}


def test_quotes_spaces_and_dots_inside_a_text_are_kept():
    text = 'a = "“x”\u00a0y"\nb = """\n“x”,\n' + ". " * 40 + '"""\nc = \'“x”\''
    for each in (text, *(file.read_text() for file in BUILT_IN.glob("*.toml"))):
        assert parse_toml(each) == tomllib.loads(each)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nprompt = “What does “Do nothing” do?”", "Line 2 has the curly quote"),
        ("a." * 20_000 + "a = 1", "more than 20 dotted parts"),
        ("[" + '"a b" . ' * 20_000 + "a]", "more than 20 dotted parts"),
    ],
    ids=["quotes in quotes", "key", "table"],
)
def test_toml_that_is_unclear_or_costly_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_toml(text)


@pytest.mark.parametrize("text", ["Hello.{{ bonus }}", "Hello.{{ [bonus] | first }}"])
def test_a_fact_that_the_study_lacks_prints_as_nothing(text):
    assert prompt(text) == "Hello."
