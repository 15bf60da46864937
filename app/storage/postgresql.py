"""PostgreSQL, with as few round trips as will do."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

from gevent import get_hub
from gevent.monkey import is_module_patched
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError

CONNECT_SECONDS = 5
BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"


def postgresql_engine(url: URL) -> Engine:
    """Its connections are in a transaction only after an explicit BEGIN."""
    engine = create_engine(
        url,
        connect_args={
            "autocommit": True,
            "connect_timeout": CONNECT_SECONDS,
            # Without these three, a server that vanishes unannounced is waited for 15 minutes.
            "keepalives_idle": 5,
            "keepalives_interval": 2,
            "tcp_user_timeout": 15_000,
        },
        # No overflow: in a burst, those would be opened and closed again many times a second.
        pool_size=15,
        max_overflow=0,
        hide_parameters=True,
    )

    if is_module_patched("select"):
        event.listen(engine, "connect", _wait_on_the_hub)

    @event.listens_for(engine, "checkout")
    def replace_if_closed(connection: Any, *_: object) -> None:
        """A server that has gone leaves its last words and then the end of the stream."""
        try:
            connection.pgconn.consume_input()
            connection.pgconn.consume_input()
        except connection.OperationalError as error:
            raise DisconnectionError from error

    return engine


def _wait_on_the_hub(connection: Any, _: object) -> None:
    """Through gevent's imitation of `poll`, each reply would queue behind every ready client."""
    socket = connection.pgconn.socket

    def wait(exchange: Generator[int, int, Any], **_: object) -> Any:
        hub = get_hub()
        try:
            wanted = next(exchange)
            while True:
                # Both libraries say 1 for reading and 2 for writing. Trying too soon is harmless.
                with closing(hub.loop.io(socket, wanted)) as ready:
                    hub.wait(ready)
                wanted = exchange.send(wanted)
        except StopIteration as end:
            return end.value

    connection.wait = wait


class PostgresqlWriter:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @contextmanager
    def begin(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()
