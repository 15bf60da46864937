"""A page as a simulated participant reads it."""

import re
from html.parser import HTMLParser

# Parsing the prose as well would be a third of a bot's work.
_TELLING_TAG = re.compile(r"<\w[^<>]*\s(?:name|id)=[^<>]*>")


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.hidden: dict[str, str] = {}
        self.fields: set[str] = set()
        self.ids: set[str] = set()
        self.test_condition: str | None = None
        for tag in _TELLING_TAG.findall(html):
            # After a script or a text area, the parser would take the rest for its content.
            self.reset()
            self.feed(tag)

    @property
    def kind(self) -> str:
        """consent, task, or the stage that its form names; any other page is an end."""
        if "task" in self.ids:
            return "task"
        return "consent" if "nonce" in self.hidden else self.hidden.get("stage", "end")

    @property
    def position(self) -> tuple[str, str | None]:
        return self.kind, self.hidden.get("place")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self.ids.add(given.get("id", ""))
        name = given.get("name", "")
        if tag == "meta" and name == "test-condition":
            self.test_condition = given["content"]
        elif tag == "input" and given.get("type") == "hidden":
            self.hidden[name] = given.get("value", "")
        elif name and tag in ("input", "textarea", "select"):
            self.fields.add(name)
