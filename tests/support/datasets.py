"""Fill a database through the server's own storage code, and edit exported files."""

import csv
import secrets
from random import Random

from click.testing import CliRunner

from analysis.dataset.writing import write_dataset
from app.cli import main
from app.participant.run import simulated_steps, start_run
from app.storage import answers, assignment, people, steps, studies
from app.storage.people import Stage
from app.storage.tables.people import participants
from app.study.asking import Reply
from app.study.loading import build_study
from app.study.rendering import pages
from app.study.simulation import simulate_study
from teaching.tasks.simulated import SimulatedPerson


def pawlab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def simulated(out, n=10, teacher="mixed", dropout=0.0, folder=None, **study):
    study = build_study(study, folder or out.parent)
    write_dataset(out, simulate_study(study, n, teacher, dropout=dropout))
    return out


def register(database, study):
    database.write(lambda connection: studies.register(connection, study))


def play(database, study, teacher="noisy", *, stop_after=None, survey=None, is_test=False, **row):
    """Take one person through the study, then set the columns in `row`. Returns their row."""

    def go(connection):
        wave = studies.load_wave(connection, study.wave)
        who = assignment.enrol(
            connection,
            study,
            wave,
            token=secrets.token_urlsafe(24),
            device="desktop",
            is_test=is_test,
            condition=row.get("condition"),
        ).id
        this = participants.c.id == who
        connection.execute(participants.update().where(this).values(seed=who, stage="quiz"))
        person = people.find(connection, "id", who)
        quiz = pages(study, study.schedule(person.condition, person.block_order)[0].condition).quiz
        answers.record_quiz(
            connection, person, {q.id: answers.Marked(q.answer, True) for q in quiz}
        )
        people.advance(connection, who, Stage.QUIZ, Stage.TASK)
        if taken := _train(study, person, teacher)[:stop_after]:
            steps.append(connection, taken)
        replies = [Reply(*each) for each in (survey or {}).items()]
        answers.record_survey(connection, study, person, replies)
        if row:
            connection.execute(participants.update().where(this).values(**row))
        return connection.execute(participants.select().where(this)).one()

    return database.write(go)


def _train(study, person, teacher_name):
    rng = Random(person.id)
    teacher = SimulatedPerson(study, teacher_name, rng)
    return list(
        simulated_steps(start_run(person, study), teacher, lambda: rng.randrange(300, 4000))
    )


def file_of(export, table):
    return export / "data" / f"description-{table}_data.csv"


def rows_of(export, table):
    with file_of(export, table).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def rewrite(export, table, rows):
    header = file_of(export, table).read_text(encoding="utf-8").partition("\n")[0].split(",")
    with file_of(export, table).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        writer.writerows(rows)


def edit(export, table, row, **cells):
    """Change cells in the row that a spreadsheet numbers `row`, and return the row as it was."""
    rows = rows_of(export, table)
    before, rows[row - 2] = rows[row - 2], rows[row - 2] | cells
    rewrite(export, table, rows)
    return before


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
