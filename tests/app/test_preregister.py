"""`pawlab preregister`."""

import docx
import pytest

from analysis.report.manuscript import Verbatim
from analysis.report.markdown import to_markdown
from app.study.loading import load_study
from tests.support.datasets import pawlab


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preregister") / "study"
    pawlab("init", folder, "--template", "factorial")
    file = folder / "study.toml"
    text = file.read_text(encoding="utf-8").replace("# participants = 200", "participants = 40")
    text += '[[analysis.equivalence]]\nname = "Alike"\nterm = "scanner"\nbounds = 0.1\n'
    text += "weights = { live = 1, hidden = -1 }\n"
    file.write_text(text, encoding="utf-8")
    return file


def test_the_document_has_the_design_sample_exclusions_tests_materials_and_hash(study):
    text = pawlab("preregister", study).stdout

    for expected in (
        load_study(study).version,
        "a 2 × 2 design",
        "The target is 40 participants",
        "For scanner × learner",
        "We will test equivalence",
        "failed an attention check",
        "success ~ scanner * learner + dog",
        "How easy was this dog to train?",
        "Instructions in live_myopic and live_patient",
    ):
        assert expected in text
    assert "{{" not in text.partition("Between blocks")[0]


def test_it_can_be_a_word_file_and_never_replaces_one(tmp_path):
    (study := tmp_path / "study.toml").write_text('[[conditions]]\nname = "only"\n')
    out = tmp_path / "plan.docx"
    assert pawlab("preregister", study, "--out", out).exit_code == 0
    assert docx.Document(out).paragraphs[0].text == "Preregistration: Train a dog"

    assert "may hold your own words" in pawlab("preregister", study, "--out", out).output
    assert "FILE is the study file" in pawlab("preregister", out).output


def test_a_researchers_text_stays_text_in_markdown():
    written = to_markdown(["# a*b <i> | [x](y)", Verbatim("```\ncode\n```")]).decode()
    assert written == "\\# a\\*b \\<i> \\| [x\\](y)\n\n````\n```\ncode\n```\n````\n"
