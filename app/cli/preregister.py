"""`pawlab preregister`."""

from pathlib import Path

import click

from app.cli.study_plan import require_sound_plan
from app.study.loading import load_study
from teaching.errors import InputError

FORMATS = (".md", ".docx", ".tex")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new .md, .docx or .tex file. Without it, Markdown is printed.",
)
@click.option("--rates", help="Success rates to find the power for, as in `pawlab power`.")
@click.option("--sd", type=float, help="The SD of participants' log odds of success.")
def preregister(file: Path, out: Path | None, rates: str | None, sd: float | None) -> None:
    """Write the preregistration of the study in FILE, for OSF or AsPredicted."""
    if file.suffix.lower() in FORMATS:
        raise InputError(f"FILE is the study file. Try: pawlab preregister study.toml --out {file}")
    if out and out.suffix.lower() not in FORMATS:
        raise InputError(f"--out must end in .md, .docx or .tex, unlike {out}.")
    if out and out.exists():
        raise InputError(f"{out} exists, and may hold your own words. Name a new file.")
    study = load_study(file)
    require_sound_plan(study)

    from analysis.power.study import power_statement
    from analysis.report.latex import to_latex
    from analysis.report.markdown import to_markdown
    from analysis.report.word import to_word
    from app.cli.power import given_design
    from app.cli.preregistration import preregistration

    power = power_statement(study, study.participants, given_design(rates, None, None, sd, None))
    parts = preregistration(study, power)
    if out is None:
        click.echo(to_markdown(parts).decode(), nl=False)
        return
    write = dict(zip(FORMATS, (to_markdown, to_word, to_latex), strict=True))[out.suffix.lower()]
    out.write_bytes(write(parts))
    click.echo(f"Wrote {out} for version {study.version}. Fill in what stands in [[brackets]].")
