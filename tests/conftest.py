import gc
from contextlib import ExitStack, closing
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from app.config import Config
from app.factory import create_app
from app.lab import start_lab
from app.payments.prolific.draft import require_pay_as_published
from app.storage.database import open_database
from app.study.loading import build_study
from tests.support.nursery import Nursery, share_compiled_templates
from tests.support.postgres import Postgres
from tests.support.servers import Server

pytest_plugins = ["tests.support.browser", "tests.support.recruiting"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # As in the server: the collector need not walk every library between tests.
    gc.freeze()
    gc.set_threshold(20_000, 10, 100)


@pytest.fixture(autouse=True)
def no_real_database(monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.delenv("PAWLAB_DATA", raising=False)
    for name in ("PROLIFIC_API_TOKEN", "SONA_CREDIT_URL", "CONNECT_COMPLETION_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def nursery(tmp_path_factory):
    share_compiled_templates(templates := tmp_path_factory.mktemp("templates"))
    with closing(Nursery(templates)) as Server.nursery:
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


def _new_database(request):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return None


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """Runs a test on each database. SQLite needs no URL."""
    return _new_database(request)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def module_server(request, tmp_path_factory):
    """A real server of the test module's `STUDY`, on each database."""
    url = _new_database(request)
    with Server(tmp_path_factory.mktemp("module"), request.module.STUDY, url) as server:
        yield server


@pytest.fixture
def config(tmp_path, database_url):
    return Config(tmp_path / "data", database_url)


@pytest.fixture
def database(config):
    database = open_database(config, create=True)
    yield database
    database.close()


@pytest.fixture
def make_lab(tmp_path):
    """`make_lab(config, dogs=1)` starts a lab in this process. Without a config it is on SQLite."""
    labs = []

    def make(config=None, **study):
        labs.append(
            start_lab(
                config or Config(tmp_path / "data"),
                build_study(study, tmp_path),
                vet=require_pay_as_published,
            )
        )
        return labs[-1]

    yield make
    for lab in labs:
        lab.database.close()


@pytest.fixture
def make_app(make_lab):
    """As `make_lab`, but the Flask application, for its test client."""
    return lambda config=None, **study: create_app(make_lab(config, **study))


@pytest.fixture
def rough_yardstick(monkeypatch):
    """For reports whose teachers with no model are not under test, and would be half the work."""
    monkeypatch.setattr("analysis.tasks.feedback.baselines.STEPS_PER_TEACHER", 1)


@pytest.fixture
def serve(tmp_path):
    """`serve("dogs = 1")` starts a real server for one test."""
    numbers = count()
    with ExitStack() as running:
        yield lambda study="", **options: running.enter_context(
            Server(tmp_path / f"server-{next(numbers)}", study, **options)
        )


@pytest.fixture(scope="session")
def paper_server(tmp_path_factory):
    """One real server with the paper's study, shared by the tests that only visit it."""
    with Server(tmp_path_factory.mktemp("paper")) as server:
        yield server
