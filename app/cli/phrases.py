"""`pawlab phrases`."""

from pathlib import Path

import click

from app.language import catalogues
from app.study.loading import load_study, read_text
from app.study.translating import wording


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.argument("language")
def phrases(file: Path, language: str) -> None:
    """Write LANGUAGE.po beside the study in FILE, with all that its participants can read.

    Translations that the file has already are kept.
    """
    language = catalogues.code_of(language)
    study = load_study(file, in_english=True)
    target = (file if file.is_dir() else file.parent) / f"{language}.po"
    own = catalogues.parse(read_text(target), language, target.name) if target.exists() else {}
    known = catalogues.shipped(language, study.kind.name) | own
    # Texts that `pawlab init` wrote in this language need no translation into it.
    written = {
        key: other
        for key, other in wording(study).items()
        if key in known or key not in known.values()
    }
    wanted = catalogues.english(study.kind.name) | written
    wanted |= {key: key if isinstance(own[key], dict) else None for key in own if key not in wanted}
    target.write_text(catalogues.write(wanted, known, language), encoding="utf-8")
    click.echo(f"Wrote {target}. Left to translate: {len(wanted.keys() - known)} of {len(wanted)}.")
    click.echo(f'In the study file, set language = "{language}" and catalogue = "{target.name}".')
