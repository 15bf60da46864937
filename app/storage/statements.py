"""The statements that are spelled differently for each database."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Column, Connection, Double, FunctionElement, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

SQLITE_ROWS = 64
"""In one statement. SQLite keeps a compiled statement for each length."""


class SecondsBetween(FunctionElement[float]):
    """From one time to another, to the millisecond."""

    type = Double()
    inherit_cache = True


@compiles(SecondsBetween)
def _spell_seconds(element: SecondsBetween, compiler: SQLCompiler, **options: Any) -> str:
    start, end = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"round((julianday({end}) - julianday({start})) * 86400, 3)"
    return f"CAST(EXTRACT(epoch FROM {end} - {start}) AS double precision)"


def insert_new(connection: Connection, table: Table, *rows: dict[str, Any]) -> None:
    """Insert each row unless its key is already there."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(insert(table).on_conflict_do_nothing(), list(rows))


def insert_batch(
    connection: Connection, table: Table, rows: Sequence[NamedTuple], **shared: object
) -> None:
    """Insert rows of plain values, with the `shared` columns added to each, many at a time.

    Row by row, the drivers would cost more than all the rest of a step.
    """
    if connection.dialect.name == "postgresql":
        _insert_json(connection, table, [row._asdict() | shared for row in rows])
        return
    stored = [_as_stored(connection, table.c[name], value) for name, value in shared.items()]
    columns = [*rows[0]._fields, *shared]
    insert = f"INSERT INTO {table.name} ({','.join(columns)}) VALUES "
    places = f"({','.join('?' * len(columns))})"
    for first in range(0, len(rows), SQLITE_ROWS):
        some = rows[first : first + SQLITE_ROWS]
        connection.exec_driver_sql(
            insert + ",".join([places] * len(some)),
            tuple([value for row in some for value in (*row, *stored)]),
        )


def insert_whole_rows(connection: Connection, table: Table, rows: Sequence[Any]) -> None:
    """Insert rows as another database returned them, with every column and of any type."""
    dialect = connection.dialect
    if dialect.name == "postgresql":
        names = [str(column.name) for column in table.c]
        _insert_json(connection, table, [dict(zip(names, row, strict=True)) for row in rows])
        return
    converters = [column.type.dialect_impl(dialect).bind_processor(dialect) for column in table.c]
    columns = [
        map(convert, values) if convert else values
        for convert, values in zip(converters, zip(*rows, strict=True), strict=True)
    ]
    insert = table.insert().compile(dialect=dialect, column_keys=table.c.keys())
    connection.exec_driver_sql(str(insert), list(zip(*columns, strict=True)))


def _insert_json(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    source = f"SELECT * FROM json_populate_recordset(NULL::{table.name}, %s)"
    connection.exec_driver_sql(f"INSERT INTO {table.name} {source}", (orjson.dumps(rows).decode(),))


def _as_stored(connection: Connection, column: Column[Any], value: object) -> object:
    convert = column.type.dialect_impl(connection.dialect).bind_processor(connection.dialect)
    return convert(value) if convert else value
