"""A researcher's task in which people mark a square, and then type what they like."""

import pytest

from analysis.api import analyze
from analysis.dataset.reading import read_dataset
from tests.support.browser import PHONE
from tests.support.datasets import pawlab
from tests.support.servers import Server
from tests.support.visitor import Visitor

TASK = """
from dataclasses import dataclass
from typing import NamedTuple
from teaching.errors import InputError
from teaching.tasks import Column, Summary, Task

class Square(NamedTuple):
    x: int
    y: int

@dataclass(frozen=True)
class Explain(Task):
    trial_columns = (Column("said", "text", "Typed.", blank=True), Column("size", "whole", "Long."))

    def start(self, seed, round): return ()
    def choices(self, state): return ["Because"] if state else [Square(0, 1), Square(1, 0)]
    def step(self, state, answer): return (*state, answer)
    def is_over(self, state): return len(state) == 2
    def summary(self, state, answers): return Summary(True, score=len(answers[1]))
    def view(self, state): return {"given": dict(enumerate(state))}
    def cells(self, before, answer, after):
        return {"said": answer if before else None, "size": len(answer)}

    def read(self, state, value):
        if not state:
            return super().read(state, value)
        if not isinstance(value, str):
            raise InputError("Type something.")
        return value.replace("&", "&amp;")
"""
SCRIPT = """
export default function ({ stage, controls, answer, add }) {
  add(stage, "button", "", "Mark").onclick = () => answer([0, 1]);
  const form = add(controls, "form");
  const input = add(form, "input");
  form.onsubmit = (event) => { event.preventDefault(); answer(input.value); };
  return { show: () => "Go on.", end: ({ given }) => ({ caption: given[1], verdict: "" }) };
}
"""
STUDY = 'task = { file = "own.py", name = "Explain", script = "own.js" }'
TYPED = [
    *("I am Rumpel", "a  b ", " ", "", "NA", "true", "3", "=1+1", "'x", "a;'=b", 'a,"b"'),
    *("a\r\nb\rc", "a\tb", r"a\u0000", "e\u0301\u00a0㎡", "是🐕", "x" * 3000),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    (folder / "own.py").write_text(TASK)
    (folder / "own.js").write_text(SCRIPT)
    with Server(folder, STUDY) as server:
        for text in TYPED:
            assert type_in(server, text)["outcome"]["given"] == {"0": [1, 0], "1": text}
        yield server


def type_in(server, text):
    with Visitor(server.url).reach_task().socket() as socket:
        socket.give([1, 0])
        return socket.give(text)


def test_whatever_was_typed_comes_back_from_the_export(server, tmp_path):
    pawlab("export", tmp_path, "--data", server.data_dir)
    verified = pawlab("verify", tmp_path, "--study", server.study_file)
    assert verified.exit_code == 0, verified.output
    assert set(read_dataset(tmp_path).trials["said"]) >= set(TYPED)


def test_a_public_export_has_none_of_it_and_says_that_it_cannot_be_replayed(server, tmp_path):
    pawlab("export", tmp_path, "--public", "--data", server.data_dir)
    assert not [file for file in tmp_path.rglob("*.*") if b"Rumpel" in file.read_bytes()]
    assert "what people typed" in pawlab("verify", tmp_path, "--study", server.study_file).stderr
    results = analyze(tmp_path)
    assert len(results.rounds) >= len(TYPED)
    assert any("were not replayed" in note for note in results.notes)


def test_an_answer_that_would_replay_differently_is_never_stored(server):
    assert type_in(server, "this & that") == {"done": True}
    [[cause]] = server.rows("SELECT error_detail FROM participants WHERE departure = 'error'")
    assert "could not be replayed" in cause


@pytest.mark.parametrize("value", ["cut \ud83d", "a\0b", 10**30])
def test_what_cannot_be_stored_is_refused(server, value):
    assert "cannot be stored" in type_in(server, value)["error"]


def test_enter_sends_it_and_no_step_limit_is_shown_that_nobody_set(server, open_page):
    page = open_page(**PHONE)
    page.goto(server.test_link)
    for _ in ("consent", "instructions"):
        page.locator("main form button").first.tap()
    page.locator("[data-phase=answering] #scene button").tap()
    page.locator("[data-step='2'] #controls input").fill("Corners")
    assert page.inner_text("#step-count") == "Step 2"
    page.keyboard.press("Enter")
    assert page.inner_text("[data-phase=outcome] #caption") == "Corners"
