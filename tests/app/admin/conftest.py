import pytest
from jinja2 import FileSystemBytecodeCache

from app.admin.demo.past import add_past
from tests.support.dashboard import Researcher


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def make_dashboard(make_app, compiled_templates):
    """As `make_app`, without compiling every template again."""

    def make(config=None, **study):
        app = make_app(config, **study)
        app.jinja_env.bytecode_cache = compiled_templates
        return app

    return make


@pytest.fixture
def run_study(make_dashboard):
    """`run_study(20, dogs=1)` is a signed-in researcher whose study has 20 simulated people."""

    def run(people=0, config=None, teacher="mixed", **study):
        app = make_dashboard(config, **study)
        add_past(app.extensions["pawlab"], people, teacher=teacher)
        return Researcher(app)

    return run
