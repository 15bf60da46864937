"""Studies in other languages, and the catalogues that Pawlab ships."""

import re

import pytest
from click.testing import CliRunner

from app.cli import main
from app.language import Catalogue, catalogues, plural, speaking
from app.language.catalogues import LANGUAGES
from app.study.loading import build_study, load_study
from app.study.markdown import to_html
from app.study.proofs import proofs
from app.study.rendering import consent_form, pages
from app.study.schema import Study
from app.study.templates import TEMPLATES, write_template
from app.study.translating import language_warnings
from scripts.catalogues import wanted
from teaching.errors import InputError

ENGLISH_WORD = re.compile(r"\b(the|you|your|and|with|is|of|right|left)\b")


def pawlab(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.output


def test_the_shipped_catalogues_have_every_phrase_and_no_other():
    """If this fails, run `python scripts/catalogues.py` and fill in the empty entries."""
    for name, english in wanted():
        for language in LANGUAGES:
            file = catalogues.FOLDER / language / f"{name}.po"
            phrases = catalogues.parse(file.read_text(encoding="utf-8"), language, name)
            assert phrases.keys() == english.keys(), file
            for key, phrase in phrases.items():
                other = phrase["other"] if english[key] else phrase
                marks = r"(?<!\{)\{\w+\}|\(figure:\w+\)|\[\[|^#+ |^- "
                expected = sorted(re.findall(marks, english[key] or key))
                assert sorted(re.findall(marks, other)) == expected, (file, key)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_is_whole_in_each_language(template, language, tmp_path):
    study = load_study(write_template(template, tmp_path, language)[0])
    texts, lines = proofs(study)
    read = " ".join([study.name, *texts, *lines]).replace(study.contact, "")
    assert ENGLISH_WORD.findall(read) == []
    assert list(language_warnings(study)) == []
    assert "**" not in "".join(to_html(text, study) for text in texts)


def test_setting_the_language_translates_texts_that_were_written_out_in_english(tmp_path):
    file, *_ = write_template("dog", tmp_path)
    file.write_text('language = "de"\n' + file.read_text(encoding="utf-8"), encoding="utf-8")
    assert load_study(file).version == build_study({"language": "de"}).version


def test_an_edited_english_passage_is_named_and_a_german_one_is_not(tmp_path):
    write_template("dog", tmp_path)
    consent = tmp_path / "consent.md"
    edited = consent.read_text(encoding="utf-8").replace("at least 18", "at least 21")
    consent.write_text(f"{edited}\nDie Studie ist in der Regel kurz.\n", encoding="utf-8")
    study = build_study({"language": "de", "texts": {"consent": "consent.md"}}, tmp_path)
    [warning] = language_warnings(study)
    assert "1 of the phrases" in warning
    assert "at least 21" in warning


def test_money_is_written_as_the_language_writes_it():
    pay = {"pay": {"currency": "EUR", "reward": 2.5}, "bonus": {"per_dog": 0.25, "cap": 0.5}}
    consent = consent_form(build_study({"language": "de", **pay}))
    assert all(f"{amount}\xa0€" in consent for amount in ("2,50", "0,25", "0,50"))
    assert not ENGLISH_WORD.search(re.sub("<mark>.*?</mark>", "", consent))


def test_a_translated_option_is_stored_in_english():
    study = Study.from_document(build_study({"language": "de"}).document)
    gender = next(question for question in pages(study, "q0").survey if question.id == "gender")
    assert (gender.options[0], gender.read(["0"])) == ("Frau", "Woman")


def test_phrases_and_a_catalogue_are_hashed_with_the_study_and_its_comments_are_not(tmp_path):
    def version(entry="", **settings):
        (tmp_path / "own.po").write_text(f'msgid "Quiz"\n{entry}\n', encoding="utf-8")
        return build_study({"catalogue": "own.po", **settings}, tmp_path).version

    plain = version('msgstr "Test"')
    assert version('msgstr "Test"\n\n# A note') == plain
    assert version('msgstr "Probe"') != plain
    assert version('msgstr "Test"', phrases={"Survey": "Poll"}) != plain
    assert build_study({"language": "EN"}).version == build_study({}).version


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "German"}, "not the code of a language"),
        ({"language": ""}, "not the code of a language"),
        ({"language": "fr"}, "no translation into French"),
        ({"language": "zh-TW"}, "no translation into Chinese"),
        ({"phrases": {"Do Nothing": "Skip"}}, "Did you mean 'Do nothing'"),
        ({"phrases": {"Step {step}": "Zug {zug}"}}, "has {zug}"),
        ({"phrases": {"Quiz": {"one": "Test"}}}, "plural forms"),
        ({"catalogue": "nowhere.po"}, "does not exist"),
        ({"catalogue": "faulty.po"}, "faulty.po, line 2"),
    ],
)
def test_a_mistake_is_named(settings, message, tmp_path):
    (tmp_path / "faulty.po").write_text('msgid "Quiz"\nmsgstr "Test\n')
    with pytest.raises(InputError, match=re.escape(message)):
        build_study(settings, tmp_path)


def test_a_language_with_three_plurals_goes_from_the_command_to_the_study(tmp_path):
    (tmp_path / "study.toml").write_text('language = "ru"\ncatalogue = "ru.po"')
    pawlab("phrases", tmp_path, "ru")
    file = tmp_path / "ru.po"
    entry = '"Training took {count} steps."\nmsgstr[0] "%s"\nmsgstr[1] "%s"\nmsgstr[2] "%s"'
    forms = ("{count} шаг", "{count} шага", "{count} шагов")
    filled = file.read_text(encoding="utf-8").replace(entry % ("", "", ""), entry % forms)
    file.write_text(filled, encoding="utf-8-sig", newline="\r\n")
    pawlab("phrases", tmp_path, "ru")
    study = load_study(tmp_path)
    with speaking(study.words):
        said = [plural("Training took {count} step.", "", count) for count in (21, 3, 11)]
    assert said == ["21 шаг", "3 шага", "11 шагов"]
    assert "Participants could meet English" in next(language_warnings(study))


def test_a_translation_stays_text_in_a_page(make_app):
    app = make_app()
    with app.app_context(), speaking(Catalogue("de", {"Hi {name}": "<b>{name}</b>"})):
        page = app.jinja_env.from_string('{{ t("Hi {name}", name="<i>") }}').render()
    assert page == "&lt;b&gt;&lt;i&gt;&lt;/b&gt;"


def test_each_person_keeps_the_language_that_they_started_in(make_app):
    client = make_app().test_client()
    form = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', client.get("/join").text)
    address = client.post("/join", data=dict(form) | {"decision": "agree"}).location
    client = make_app(language="de").test_client()
    assert "Möchten Sie teilnehmen?" in client.get("/join").text
    assert "How it works" in client.get(address).text
    assert "Diese Seite gibt es nicht" in client.get("/nowhere").text
    assert "Seite" not in client.get("/admin/nowhere").text
