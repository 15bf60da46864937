import pytest

from app.admin.demo.past import add_past
from tests.support.dashboard import Researcher


@pytest.fixture
def run_study(make_app):
    """`run_study(20, dogs=1)` is a signed-in researcher whose study has 20 simulated people."""

    def run(people=0, config=None, teacher="mixed", **study):
        app = make_app(config, **study)
        add_past(app.extensions["pawlab"], people, teacher=teacher)
        return Researcher(app)

    return run
