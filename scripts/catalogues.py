"""Bring the shipped catalogues up to date with the source, and list what is left to translate."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from app.language import catalogues
from app.language.catalogues import LANGUAGES, English
from app.language.marked import marked_in_file
from app.resources import ROOT
from app.study.loading import build_study, load_study
from app.study.passages import passages
from app.study.templates import BUILT_IN, TEMPLATES, write_template
from app.study.translating import wording
from teaching.tasks import kinds

KINDS = [kinds.built_in_kind(each).name for each in kinds.BUILT_IN]
SHELL = ("app/**/*.py", "templates/*.html", "templates/participant/*", "static/participant/*")
KIND = ("static/tasks/{}/*", "templates/tasks/{}/*")


def wanted() -> Iterator[tuple[str, English]]:
    """Each catalogue's name, and the phrases that belong in it."""
    shell = _marked(SHELL)
    yield "shell", shell
    for name in KINDS:
        yield name, _without(_marked([pattern.format(name) for pattern in KIND]), shell)
    met = shell
    for name, phrases in _texts():
        if new := _without(phrases, met):
            yield f"texts/{name}", new
        met = met | new


def _texts() -> Iterator[tuple[str, English]]:
    common = (file.read_text(encoding="utf-8") for file in sorted(BUILT_IN.glob("common/*.md")))
    yield "common", dict.fromkeys(passage for text in common for passage in passages(text))
    for name in KINDS:
        yield name, wording(build_study({"task": name}))
    for template in TEMPLATES:
        with TemporaryDirectory() as folder:
            study = load_study(write_template(template, Path(folder))[0])
        yield f"template-{template}", wording(study)


def _marked(patterns: tuple[str, ...] | list[str]) -> English:
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    return {key: other for file in files for key, other in marked_in_file(file).items()}


def _without(phrases: English, others: English) -> English:
    return {key: other for key, other in phrases.items() if key not in others}


def main() -> None:
    parts = dict(wanted())
    for language in LANGUAGES:
        folder = catalogues.FOLDER / language
        old = {
            file: catalogues.parse(file.read_text(encoding="utf-8"), language, file.name)
            for file in sorted(folder.rglob("*.po"))
        }
        anywhere = {key: phrase for phrases in old.values() for key, phrase in phrases.items()}
        for name, phrases in parts.items():
            file = folder / f"{name}.po"
            known = anywhere | old.pop(file, {})
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(catalogues.write(phrases, known, language), encoding="utf-8")
            if missing := phrases.keys() - known:
                print(f"{file.relative_to(ROOT)}: {len(missing)} to translate")
        for file in old:
            file.unlink()


if __name__ == "__main__":
    main()
