"""gettext catalogues: those that Pawlab ships, and reading and writing one.

`LANGUAGE/shell.po` has what the pages of every study say, and `LANGUAGE/KIND.po` what a kind of
task adds. `LANGUAGE/texts/` has the built-in texts and questions of each kind and template.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from gettext import c2py
from io import BytesIO, StringIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.pofile import PoFileError, read_po, write_po

from app.language import PLACE, Phrase
from teaching.errors import InputError

FOLDER = Path(__file__).parent
SHIPPED = {("de", None): "de", ("zh", None): "zh", ("zh", "Hans"): "zh"}
"""The folder for each language and script."""
LANGUAGES = sorted(set(SHIPPED.values()))

_LINE = re.compile(r'|#.*|(msg[\w\[\]]+\s*)?".*"')

English = dict[str, str | None]
"""Phrases to translate, each with its plural if it has one."""


def read_locale(language: str) -> Locale:
    try:
        return Locale.parse(language.strip().replace("_", "-"), sep="-")
    except (UnknownLocaleError, ValueError):
        raise InputError(
            f'{language!r:.40} is not the code of a language. Write one like "de" or "pt-BR".'
        ) from None


def code_of(language: str) -> str:
    """One spelling, and the one that browsers take.

    >>> code_of("PT_br")
    'pt-BR'
    """
    return str(read_locale(language)).replace("_", "-")


@cache
def shipped(language: str, kind: str) -> dict[str, Phrase]:
    """Every phrase that a study of this kind may need. The kind's own has the last word."""
    locale = read_locale(language)
    if (folder := SHIPPED.get((locale.language, locale.script))) is None:
        return {}
    files = [*sorted(FOLDER.glob(f"{folder}/texts/*.po")), *_main_files(folder, kind)]
    return {key: phrase for file in files for key, phrase in _phrases(_read(file), folder).items()}


def english(kind: str) -> English:
    """What the pages and the task can say, taken from a catalogue that the tests keep complete."""
    return _english_in(_main_files("de", kind))


def built_in_wording() -> English:
    """Every passage and question of every built-in study."""
    return _english_in(sorted(FOLDER.glob("de/texts/*.po")))


def parse(text: str, language: str, name: str) -> dict[str, Phrase]:
    """The finished translations in the text of a .po file."""
    # Babel takes any first and last character for a quotation mark, and drops it.
    for number, line in enumerate(text.split("\n"), 1):
        if not _LINE.fullmatch(line.strip()):
            raise InputError(
                f'{name}, line {number}: write it like msgstr "…", in straight quotes.'
            )
    try:
        catalog = read_po(StringIO(text), locale=read_locale(language), abort_invalid=True)
        return _phrases(catalog, language)
    except PoFileError as error:
        raise InputError(f"{name}, line {error.lineno + 1}: this is not gettext's .po.") from error
    except (ValueError, IndexError, ZeroDivisionError) as error:
        raise InputError(f"{name} has a faulty header or too few plural forms.") from error


def write(wanted: English, known: Mapping[str, Phrase], language: str) -> str:
    """The text of a .po file with an entry for each wanted phrase, left empty if it is unknown."""
    catalog = Catalog(read_locale(language), fuzzy=False)
    categories = {place: name for name, place in reversed(_places(catalog, language).items())}
    for one, other in wanted.items():
        phrase = known.get(one, "")
        forms = phrase if isinstance(phrase, dict) else {"other": phrase}
        names = (categories.get(place, "other") for place in range(catalog.num_plurals))
        plurals = [forms.get(name, forms["other"]) for name in names]
        message = catalog.add((one, other), plurals) if other else catalog.add(one, forms["other"])
        message.flags.clear()
    file = BytesIO()
    write_po(file, catalog, width=0, omit_header=True)
    header = (
        f'msgid ""\nmsgstr ""\n"Language: {catalog.locale}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n'
        f'"Plural-Forms: {catalog.plural_forms}\\n"\n\n'
    )
    return header + file.getvalue().decode().rstrip() + "\n"


def stray_places(key: str, phrase: Phrase) -> set[str]:
    """The `{places}` in a translation that nothing would fill."""
    forms: Iterable[str] = phrase.values() if isinstance(phrase, dict) else [phrase]
    allowed = {*PLACE.findall(key), *(["count"] if isinstance(phrase, dict) else [])}
    return {place for form in forms for place in PLACE.findall(form)} - allowed


def _english_in(files: list[Path]) -> English:
    keys = (message.id for file in files for message in _read(file) if message.id)
    return dict((key, None) if isinstance(key, str) else (key[0], key[1]) for key in keys)


def _main_files(folder: str, kind: str) -> list[Path]:
    files = (FOLDER / folder / f"{name}.po" for name in ("shell", kind))
    return [file for file in files if file.exists()]


@cache
def _read(file: Path) -> Catalog:
    with file.open("rb") as opened:
        return read_po(opened, abort_invalid=True)


def _phrases(catalog: Catalog, language: str) -> dict[str, Phrase]:
    places = _places(catalog, language)
    phrases: dict[str, Phrase] = {}
    for message in catalog:
        key, text = message.id, message.string
        if not (key and text) or message.fuzzy:
            continue
        if isinstance(key, str):
            phrases[key] = str(text)
        elif all(text):
            phrases[key[0]] = {category: text[place] for category, place in places.items()}
    return phrases


def _places(catalog: Catalog, language: str) -> dict[str, int]:
    """Which of gettext's numbered forms serves each plural category, as browsers name them."""
    category, place = read_locale(language).plural_form, c2py(catalog.plural_expr)
    places: dict[str, int] = {}
    for count in range(1, 200):
        places.setdefault(category(count), place(count))
    places.setdefault(category(0), place(0))
    places.setdefault("other", catalog.num_plurals - 1)
    return places
