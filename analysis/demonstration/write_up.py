"""Write a reproduction to a folder: figures, a table, the numbers and a page that explains them."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from fractions import Fraction
from pathlib import Path

from analysis.demonstration.claims import check_claims
from analysis.demonstration.experiments import Reproduction, Settings
from analysis.demonstration.figure_one import figure_one
from analysis.demonstration.lesson_figure import draw_lesson
from analysis.demonstration.published import SEQUENTIAL_BITFLIP
from analysis.demonstration.table_one import table_one, table_rows
from analysis.style import save_figure
from teaching.demonstration.sequential_bitflip import NTD_RUNS, paper_noisy_bits
from teaching.demonstration.taxi.domain import Taxi

FORMAT_VERSION = 1


def write_up(results: Reproduction, folder: Path) -> Path:
    """Returns the page, which links to the rest."""
    save_figure(figure_one(results), folder / "figure-1")
    save_figure(table_one(results), folder / "table-1")
    lesson = results.taxi["all"]["td"].exact
    title = f"A shortest lesson for a literal learner: {len(lesson)} steps"
    save_figure(draw_lesson(Taxi(results.settings.taxi_size), lesson, title), folder / "lesson")
    with (folder / "table-1.csv").open("w", encoding="utf-8", newline="") as file:
        table = _table_records(results)
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)
    numbers = json.dumps(document(results), indent=2)
    (folder / "reproduction.json").write_text(numbers + "\n", encoding="utf-8")
    page = folder / "reproduction.md"
    page.write_text(_page(results), encoding="utf-8")
    return page


def document(results: Reproduction) -> dict[str, object]:
    return {
        "format": FORMAT_VERSION,
        **asdict(replace(results, taxi={})),
        "taxi": _table_records(results),
        "sequential_paper": SEQUENTIAL_BITFLIP,
        "claims": [claim._asdict() for claim in check_claims(results)],
    }


def _table_records(results: Reproduction) -> list[dict[str, object]]:
    return [
        {"actions": row.actions, "teacher": row.teacher, "paper": row.paper, "exact": row.exact}
        | {f"literal_{name}": value for name, value in asdict(row.literal).items()}
        | {f"flexible_{name}": value for name, value in asdict(row.flexible).items()}
        for row in table_rows(results)
    ]


def _markdown(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _page(results: Reproduction) -> str:
    claims = [
        (c.source, c.claim, "yes" if c.holds else "no", c.ours) for c in check_claims(results)
    ]
    sequential = [
        (name.upper(), f"{paper:,}", *(ours[name] for ours in results.sequential.values()))
        for name, paper in SEQUENTIAL_BITFLIP.items()
    ]
    sections = [
        "# Walsh and Goschin (2012), reproduced",
        "The paper omits settings that most of its results depend on. Ours are listed at the end, "
        "and none was tuned toward its numbers. Every value is in "
        "[reproduction.json](reproduction.json); ± is one standard error of a simulated mean.",
        "## The paper's claims",
        _markdown(("Where", "Claim", "Holds here", "What we find"), claims),
        "## Figure 1",
        "The paper's text gives none of this figure's values, so only its claims are compared.",
        "![Steps to teach a coin, bandits and the Bitflip DBN](figure-1.png)",
        "## Table 1",
        "![Steps to teach Taxi's preconditions: ours beside the paper's](table-1.png)",
        "The same as [a CSV file](table-1.csv). The exact TD lesson for all actions:",
        "![The exact lesson on the grid](lesson.png)",
        "## Sequential Bitflip",
        _markdown(("Teacher", "Paper", "Ours, Algorithm 1", "Ours, alternating feed"), sequential),
        "NSTD-IND always plans its route, so its two values are the same lessons.",
        "## Settings",
        _markdown(("Experiment", "From the paper", "Assumed"), _settings(results.settings)),
    ]
    return "\n\n".join(sections) + "\n"


def _listed(values: Iterable[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def _settings(s: Settings) -> list[tuple[str, str, str]]:
    return [
        (
            "All",
            "NSTD stops within half the accuracy",
            f"Seed {s.seed}. Hoeffding counts are rounded up. The band includes its edges. The "
            "learner's estimate is the observed frequency.",
        ),
        (
            "Coin",
            f"δ = {s.delta:g}",
            f"p = {_listed(s.coin_biases)}; ε = {_listed(s.coin_epsilons)}. "
            f"{s.coin_runs:,} runs (the paper has 1,000).",
        ),
        (
            "Bandit",
            f"ε = {Fraction(s.bandit_epsilon).limit_denominator(1000)}, δ = {s.delta:g}",
            f"k = {_listed(s.bandit_arms)}. Payouts are 0 or 1, with means drawn uniformly from "
            f"0 to 1 for each run. {s.bandit_runs:,} runs (the paper has 1,000).",
        ),
        (
            "Bitflip",
            f"ε = {s.bitflip_epsilon:g}, δ = {s.delta:g}",
            f"n = {_listed(s.bitflip_bits)} noisy bits above a known bit 0, each with "
            f"p = {s.bitflip_p:g}. {s.bitflip_runs:,} runs (the paper has 500).",
        ),
        (
            "Sequential Bitflip",
            f"{s.sequential_bits} bits, two of them noisy",
            f"Bits {_listed(paper_noisy_bits(s.sequential_bits))} (from 0) have "
            f"p = {s.bitflip_p:g}, and the rest are known. ε = {s.bitflip_epsilon:g} and "
            f"δ = {s.delta:g} are shared among all {s.sequential_bits} bits. The register starts "
            "empty, and every informative shift counts. The feed shifts if bits 0 and 1 differ, "
            f"else flips. {s.sequential_runs:,} runs, and {min(s.sequential_runs, NTD_RUNS)} for "
            "NTD.",
        ),
        (
            "Taxi",
            f"{s.taxi_size} × {s.taxi_size} grid, centre start, landmarks in two corners",
            "No inner walls. The passenger starts at the bottom left and can be picked up again. "
            "Predicates: Wall and Clear on four sides of each argument, SameCell for each pair, "
            "InTaxi and Waiting. A move needs Clear; pickup(Y,Z) needs Y waiting and Y and Z in "
            "the taxi's cell; dropoff(Y,Z) needs Y aboard and Z in the taxi's cell. A failed "
            f"action costs a step. {s.tie_breaks} random tie-breaks.",
        ),
    ]
