"""In a language of long words that no English is part of, nothing English shows and all fits."""

import re
import string

import pytest
from playwright.sync_api import Error, expect

from app.language import catalogues
from app.study.loading import load_study
from app.study.templates import TEMPLATES
from app.study.translating import wording
from tests.support.browser import PHONE
from tests.support.servers import Server
from tests.support.tour import MISFITS, brief_template, tour
from tests.support.walkthrough import Keyboard

GREEK = "αβψδεφγηιξκλμνοπθρστυωςχύζ"
LETTERS = str.maketrans(string.ascii_letters, GREEK + GREEK.upper())
KEPT = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|\{\w+\}|\]\(.*?\))")
"""Jinja, places and addresses."""

EVERY_WORD = """
const page = document.body.cloneNode(true);
const unread = "script, code, [translate=no]";
for (const part of page.querySelectorAll(unread)) part.remove();
const spoken = ["aria-label", "aria-valuetext", "aria-description", "alt", "title", "placeholder"];
const values = [...page.querySelectorAll("*")].flatMap((it) => spoken.map(it.getAttribute, it));
// A noscript element holds its markup as text.
return [document.title, page.textContent.replace(/<.*?>/g, ""), ...values].join(" ");
"""

REWRAP = """() => {
    const rewrap = () => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        const texts = [];
        while (walker.nextNode()) texts.push(walker.currentNode);
        for (const text of texts) {
            if (!text.data.trim() || text.parentElement.closest("font, script, svg")) continue;
            const font = document.createElement("font");
            font.textContent = `«${text.data}»`;
            text.replaceWith(font);
        }
    };
    document.documentElement.lang = "fr";
    new MutationObserver(rewrap).observe(document.body, { childList: true, subtree: true });
    rewrap();
}"""


def greek(text):
    """Other letters, and about a third more of them."""

    def lengthen(word):
        return (word[0] + word[0][: len(word[0]) // 3].lower()).translate(LETTERS)

    def inside_jinja(code):
        # What is quoted there is shown, unless it is compared with a fact.
        code = re.sub(
            r"(?<![=!]= )(['\"])(?<![\w'\"]['\"])(.*?)\1", lambda it: it[0].translate(LETTERS), code
        )
        return re.sub(r"(?<=[{~] )(one_way)(?= [}~])", r"said[\1]", code)

    parts = KEPT.split(text)
    parts[::2] = [re.sub("[A-Za-z]+", lengthen, part) for part in parts[::2]]
    parts[1::2] = map(inside_jinja, parts[1::2])
    return "".join(parts)


class Chromium:
    def __init__(self, page):
        self.page, self.click = page, lambda selector: page.locator(selector).first.click()

    def run(self, script):
        try:
            return self.page.evaluate(f"() => {{ {script} }}")
        except Error as error:
            if "navigat" not in error.message:
                raise


@pytest.mark.parametrize("template", sorted(set(TEMPLATES) - {"dog", "scanner"}))
def test_no_english_is_left_and_longer_words_fit_a_phone(template, tmp_path, open_page):
    text = brief_template(template, tmp_path)
    text = re.sub("^contact = .*", 'contact = "0123"', text, flags=re.MULTILINE)
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    study = load_study(tmp_path)
    english = catalogues.english(study.kind.name) | wording(study)
    phrases = {one: greek(other or one) for one, other in english.items()}
    (tmp_path / "el.po").write_text(catalogues.write(english, phrases, "el"), encoding="utf-8")
    with Server(tmp_path, f'language = "el"\ncatalogue = "el.po"\n{text}') as server:
        browser = Chromium(open_page(**PHONE, reduced_motion="reduce"))

        def inspect(screen):
            assert re.findall("[A-Za-z]{2,}", browser.run(EVERY_WORD)) == [], screen
            assert browser.run(MISFITS) == [], screen

        browser.page.goto(server.link)
        for screen in tour(browser, server):
            inspect(screen)
        address = browser.page.url
        for way_out in (f"{address}/withdraw", f"{address}x", server.link, f"{server.url}/nowhere"):
            browser.page.goto(way_out)
            inspect(way_out)


def test_the_task_works_while_a_browser_translates_it(start, open_page):
    walk = start("brief", Keyboard, open_page(reduced_motion="reduce"))
    walk.page.evaluate(REWRAP)
    walk.answer(0.3)
    expect(walk.page.locator("#step-count")).to_have_text("«Step 2 of 2»")
    walk.answer(None)
    expect(walk.page.locator("#caption")).to_have_text("«Biscuit is out of steps.»")
    walk.leave_outcome()
    walk.choose(-1)
    expect(walk.page.locator("#readout")).to_have_text("«−1.00»")
    assert [trial.feedback for trial in walk.trials] == [0.3, 0]
