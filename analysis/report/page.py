"""The report as one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib import resources
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from analysis.figures.outcomes import MOST_BRACKETS
from analysis.models.inference import listed
from analysis.report import apa
from analysis.report.dogs import dog_table
from analysis.report.findings import NO_INFERENCE, result_paragraphs
from analysis.report.methods import method_paragraphs
from analysis.report.tables import page_tables
from analysis.results.record import Results
from analysis.wording import counted
from teaching.feedback.published import CITATION

_TEMPLATES = Environment(
    loader=PackageLoader("analysis.report", "page"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
)


def render_page(results: Results, figures: Mapping[str, bytes]) -> str:
    """`figures` holds each figure's SVG."""
    folder = resources.files("analysis.report") / "page"
    script = (folder / "report.js").read_text(encoding="utf-8")
    significant = sum(pair.p < 0.05 for pair in results.success.pairwise)
    return _TEMPLATES.get_template("report.html").render(
        results=results,
        apa=apa,
        counted=counted,
        citation=CITATION,
        no_inference=NO_INFERENCE,
        overall=next(iter(results.overall.to_dict("records")), None),
        has_brackets=0 < significant <= MOST_BRACKETS,
        not_exact=_not_exact(results),
        tables=page_tables(results),
        dogs=dog_table(results),
        methods=method_paragraphs(results),
        findings=result_paragraphs(results),
        figures={name: b64encode(svg).decode() for name, svg in figures.items()},
        figure_numbers=count(1),
        table_numbers=count(1),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _not_exact(results: Results) -> dict[str, str]:
    """Each reason that a task has no exact optimum, with the conditions that it applies to."""
    labels: dict[str, list[str]] = {}
    for row in results.baselines.dropna(subset="reason").to_dict("records"):
        labels.setdefault(row["reason"], []).append(results.labels[row["condition"]])
    return {reason: listed(names) for reason, names in labels.items()}
