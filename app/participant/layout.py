"""What every participant page shares."""

from flask import g, render_template
from markupsafe import escape

from app.lab import current_lab
from app.storage.people import Participant
from app.study.rendering import mark_blanks
from app.study.schema import Study


def render_page(
    name: str, study: Study, person: Participant | None = None, **context: object
) -> str:
    lab = current_lab()
    is_test = bool(person and person.is_test)
    # Services show the study in their own frame, and no cookie here can authorise anything.
    g.may_be_framed = True
    g.form_targets = lab.recruiter(study).form_targets
    shared = {
        "study": study,
        "contact": mark_blanks(escape(study.contact)),
        "token": person and person.token,
        "pseudonym": person and person.pseudonym,
        "stage": person and person.stage,
        "is_test": is_test,
        "simulated": lab.simulated,
        # Real participants never learn their condition. Testers and bots need to.
        "test_condition": person.condition if person and (is_test or lab.simulated) else None,
    }
    return render_template(f"participant/{name}.html", **shared | context)
