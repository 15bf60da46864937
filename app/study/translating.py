"""A study's texts and questions in its language. They are stored so, and hashed so."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from app.language import Catalogue, catalogues, speaking, t
from app.language.catalogues import English
from app.language.marked import marked_in_script
from app.study.passages import has_words, passages, reword
from app.study.questions import Question
from app.study.recruiting import rate_phrases
from app.study.schema import Study
from teaching.errors import InputError
from teaching.tasks.own import OwnTask

QUESTION_LISTS = ("intake", "quiz", "ratings", "survey")
MOST_SHOWN = 3
SHARED_WORDS = 4


def translated(study: Study, words: Catalogue) -> dict[str, Any]:
    """The settings that change, as a study file would state them."""
    with speaking(words):
        lists = {key: [_translate(each) for each in getattr(study, key)] for key in QUESTION_LISTS}
        texts = {name: reword(text, t) for name, text in study.texts}
        return {"name": t(study.name), "texts": texts, **lists}


def wording(study: Study) -> English:
    """What a study that has not been translated says, beyond what every study of its kind does."""
    questions = (question for key in QUESTION_LISTS for question in getattr(study, key))
    lines = [
        study.name,
        study.kind.pitch,
        *rate_phrases(study.kind),
        *(passage for _, text in study.texts for passage in passages(text)),
        *(line for question in questions for line in question.wording),
        *(label for key in study.task_keys for label in study.condition(*key).wording),
    ]
    return dict.fromkeys(filter(has_words, lines)) | _said_by_script(study)


def require_known(study: Study, keys: list[str]) -> None:
    """A slip in the English of a phrase would silently change nothing."""
    known = catalogues.english(study.kind.name) | wording(study)
    for key in keys:
        if key not in known and not any(key in source for source in study.code.values()):
            nearest = get_close_matches(key, known, n=1, cutoff=0.5)
            advice = f"Did you mean {nearest[0]!r}?" if nearest else "`pawlab phrases` lists them."
            raise InputError(f"`phrases`: no page says {key!r}. {advice}")


def language_warnings(study: Study) -> Iterator[str]:
    if study.words.locale.language == "en":
        return
    known = {*study.words.phrases, *filter(None, map(study.words.form, study.words.phrases))}
    marked = catalogues.english(study.kind.name) | _said_by_script(study)
    marked |= dict.fromkeys(rate_phrases(study.kind) if study.bonus else ())
    built_in = [_words(line) for line in catalogues.built_in_wording()]
    lines = {line: None for line in wording(study) if line not in rate_phrases(study.kind)}
    missing = [
        line
        for line in marked | lines
        if line not in known and (line in marked or _stems_from(_words(line), built_in))
    ]
    if missing:
        shown = "".join(f"\n  - {line[:90]}" for line in missing[:MOST_SHOWN])
        yield (
            f"Participants could meet English: {len(missing)} of the phrases and passages have no "
            f"translation. `pawlab phrases` writes a catalogue to fill in. Among them:{shown}"
        )


def _stems_from(words: set[str], originals: list[set[str]]) -> bool:
    """An English passage loses its translation when it is edited, as by filling in a blank."""
    return any(len(words & each) >= max(len(each) / 3, SHARED_WORDS) for each in originals)


def _words(line: str) -> set[str]:
    return set(re.sub(r"\{.{0,200}?\}", "", line).split())


def _said_by_script(study: Study) -> English:
    own = study.task
    return marked_in_script(study.code[own.script]) if isinstance(own, OwnTask) else {}


def _translate(question: Question) -> dict[str, Any]:
    given = question.model_dump()
    given["prompt"] = t(question.prompt)
    if (options := tuple(map(t, question.options))) != question.options:
        # The data has the English, so that answers can be pooled across languages.
        given |= {"options": options, "option_ids": question.values}
    if "labels" in given:
        given["labels"] = tuple(map(t, given["labels"]))
    if "row" in given:
        given["row"] = given["row"][0], t(given["row"][1])
    return given
