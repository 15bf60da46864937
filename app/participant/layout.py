"""What every participant page shares."""

from collections.abc import Callable, Hashable

from flask import current_app, g, render_template, request
from markupsafe import escape

from app.lab import current_lab
from app.recruiters import recruiter_of
from app.storage.people import BEFORE_THE_TASK, Participant
from app.study.markdown import mark_blanks
from app.study.schema import Study

ANY_SECRET = "the-secret-of-whoever-reads-this"


def render_page(
    name: str, study: Study, person: Participant | None = None, **context: object
) -> str:
    lab = current_lab()
    is_test = bool(person and person.is_test)
    _allow_recruiter(study)
    shared = {
        "study": study,
        "contact": mark_blanks(escape(study.contact)),
        "token": person and person.token,
        "pseudonym": person and person.pseudonym,
        "stage": person and person.stage,
        "is_reading": person and person.stage in BEFORE_THE_TASK and not person.has_left,
        "is_test": is_test,
        "simulated": lab.simulated,
        # Real participants never learn their condition. Testers and bots need to.
        "test_condition": person.condition if person and (is_test or lab.simulated) else None,
    }
    page = render_template(f"participant/{name}.html", **shared | context)
    # A text is made once for any server, with its pictures at the root.
    return page.replace('<img src="/pictures/', f'<img src="{request.script_root}/pictures/')


def render_once(study: Study, key: Hashable, secret: str, render: Callable[[str], str]) -> str:
    """For a page that is the same for everyone with this key, but for one secret of their own."""
    _allow_recruiter(study)
    rendered: dict[Hashable, str] = current_app.extensions.setdefault("rendered pages", {})
    if (study.version, key) not in rendered:
        rendered[study.version, key] = render(ANY_SECRET)
    return rendered[study.version, key].replace(ANY_SECRET, secret)


def _allow_recruiter(study: Study) -> None:
    # Services show the study in their own frame, and no cookie here can authorise anything.
    g.may_be_framed = True
    g.form_targets = recruiter_of(current_lab(), study).form_targets
