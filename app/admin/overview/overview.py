"""The overview page."""

from collections.abc import Mapping
from functools import partial

from flask import Blueprint, render_template, request

from app.admin.forms import base_url, choose_pool, pool_query
from app.admin.overview import figures, outcomes
from app.admin.threads import read_aside
from app.lab import Lab, current_lab
from app.recruiters import recruiter_of
from app.storage import overview
from app.storage.flags import FLAGS
from app.storage.roster import Pool

blueprint = Blueprint("overview", __name__)


@blueprint.get("", strict_slashes=False)
def show() -> str:
    lab = current_lab()
    pool, pools = choose_pool(lab, request.args)
    return render_template(
        "admin/overview.html",
        figures=_figures(lab, pool),
        pool=pool,
        pools=pools,
        entry_link=recruiter_of(lab).entry_link(f"{base_url()}/join"),
        test_link=lab.test_link(base_url()),
    )


def live(lab: Lab, query: Mapping[str, str]) -> dict[str, object]:
    return {"html": _figures(lab, choose_pool(lab, query)[0])}


def _figures(lab: Lab, pool: Pool) -> str:
    counts = read_aside(lab.database, partial(overview.count, study=lab.study, pool=pool))
    groups, target = counts.groups, None if pool.is_test else counts.wave.target
    study = lab.study_version(counts.wave.study_version)
    compared = [] if counts.blind else outcomes.compare(lab, counts)
    return render_template(
        "admin/overview/figures.html",
        counts=counts,
        pool=pool,
        scope=pool_query(pool),
        is_served=pool.wave == lab.study.wave,
        total=partial(figures.total, groups),
        everyone=figures.arm(groups, "All", target),
        funnel=figures.funnel(lab, counts),
        stumbles=figures.stumbles(lab, counts),
        flags=FLAGS,
        # Even a condition's head count would tell whose it is, when it moves as they finish.
        arms=[] if counts.blind else figures.arms(lab, counts, target),
        active=[(each, *figures.whereabouts(lab, each)) for each in counts.active],
        study=study,
        nouns=study.kind.nouns,
        outcomes=compared,
        longest=outcomes.steps_axis(compared),
        pooled=outcomes.pooled(counts.rounds),
    )
