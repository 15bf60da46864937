import re

import pytest
from sqlalchemy import Column, ForeignKey, Table, Text

from analysis.dataset.reading import read_dataset
from analysis.dataset.verify import verify_dataset
from app.admin.downloads import jobs
from app.storage.export import export_dataset
from app.storage.tables import metadata
from app.storage.tables.base import now
from app.storage.tables.people import identities
from app.storage.tables.responses import survey_answers
from tests.support.dashboard import change, finisher, listed, rows

RESPONSES = ("trials", "dogs", "quiz_answers", "survey_answers")
BONUS = {"floor": "0.50", "per_dog": "0.25"}


def everything(lab):
    """All that is stored, down to the bytes of SQLite's files."""
    tables = str([rows(lab, f"SELECT * FROM {name}") for name in metadata.tables])
    files = lab.config.data_dir.glob("pawlab.sqlite3*")
    return tables + "".join(file.read_bytes().decode("latin-1") for file in files)


def say(lab, person, answer, question="strategy"):
    theirs = survey_answers.delete().where(survey_answers.c.participant_id == person.id)
    typed = {"participant_id": person.id, "question": question, "answer": answer}

    def work(connection):
        connection.execute(theirs.where(survey_answers.c.question == question))
        connection.execute(survey_answers.insert(), typed)

    lab.database.write(work)


def rename(lab, person, external_id):
    theirs = identities.update().where(identities.c.participant_id == person.id)
    known = {"external_id": external_id, "id_hash": lab.id_hash(external_id)}
    lab.database.write(lambda connection: connection.execute(theirs, known))


def as_offered(page):
    """The fields that a browser would send if no tick were changed."""
    shown = re.findall(r'name="shown" value="([^"]+)"', page.text)
    return {"shown": shown, "remove": re.findall(r'value="(\d+)" checked', page.text)}


def is_turned_away(researcher, external_id):
    visitor = researcher.client.application.test_client()
    page = visitor.get(f"/join?participant={external_id}")
    return page.status_code >= 400 and 'data-reason="over"' in page.text


def test_erasing_removes_one_persons_data_and_keeps_them_out(run_study, config, tmp_path):
    researcher = run_study(5, config, dogs=1)
    lab, person = researcher.lab, finisher(researcher.lab)
    home, external_id = f"/admin/participants/{person.pseudonym}", f"simulated-{person.id:05}"
    say(lab, person, "private answer")
    researcher.post(f"{home}/note", note="private note")
    other = f"/admin/participants/{finisher(lab, 1).pseudonym}"
    researcher.post(f"{other}/note", note=f"Shares a flat with {external_id.upper()}.")
    researcher.post(f"{home}/decision", decision="exclude", reason="private reason")
    prepared = lab.config.data_dir / "downloads" / "export-1"
    prepared.mkdir(parents=True)
    moments = {"started_at": now(), "heard_at": now()}
    jobs.Job(folder=prepared, kind="export", include_tests=False, **moments).save()

    def responses(where):
        return [rows(lab, f"SELECT * FROM {table} WHERE {where}") for table in RESPONSES]

    others = responses(f"participant_id != {person.id}")
    assert "Nothing was erased" in researcher.post(f"{home}/erase", confirm="yes").text
    assert all(responses(f"participant_id = {person.id}"))

    assert "is erased" in researcher.post(f"{home}/erase", confirm=person.pseudonym).text
    assert responses("true") == others
    stored = everything(lab)
    for secret in (external_id, "private answer", "private note", "private reason"):
        assert secret not in stored.lower()
    assert "Shares a flat with [ID removed]." in stored
    assert "have been erased" in researcher.get(f"/p/{person.token}").text
    assert list(prepared.parent.iterdir()) == []
    assert is_turned_away(researcher, external_id)
    assert researcher.get(f"{home}/dogs/1").status_code == 410
    assert "has been erased" in researcher.post(f"{home}/note", note="More").text
    assert listed(researcher.get("/admin/participants", progress="erased")) == [person.pseudonym]
    researcher.post(f"{home}/erase", confirm=person.pseudonym)
    assert len(rows(lab, "SELECT * FROM audit_log WHERE action = 'erase'")) == 1
    export_dataset(lab.database, tmp_path / "export")
    verification = verify_dataset(read_dataset(tmp_path / "export"))
    assert (verification.problems, verification.notes) == ([], [])


def test_erasing_someone_who_is_owed_money_takes_a_second_yes_and_keeps_the_amount(run_study):
    researcher = run_study(3, teacher="optimal", dogs=1, bonus=BONUS)
    person = finisher(researcher.lab)
    address = f"/admin/participants/{person.pseudonym}/erase"
    assert "$0.50" in researcher.get(address).text
    assert "Nothing was erased" in researcher.post(address, confirm=person.pseudonym).text
    assert "is erased" in researcher.post(address, confirm=person.pseudonym, regardless="on").text
    kept = rows(
        researcher.lab, "SELECT amount FROM payments WHERE participant_id = :i", i=person.id
    )
    assert kept == [(50,)]


def test_purging_waits_until_the_study_is_settled(run_study):
    researcher = run_study(3, teacher="optimal", dogs=1, bonus=BONUS)
    person, owed = finisher(researcher.lab), len(rows(researcher.lab, "SELECT * FROM dogs"))
    change(researcher.lab, person, stage="survey", last_seen_at=now())
    refusal = researcher.post("/admin/purge", confirm="purge").text
    assert "Entry is not closed. 1 participant is still active." in refusal
    change(researcher.lab, person, stage="complete")
    researcher.post("/admin/control/entry", entry="closed")
    # Opening the Payments page enters the bonuses in the ledger, which must not change the sum.
    for _ in range(2):
        refusal = researcher.post("/admin/purge", confirm="purge").text
        assert f"settled: {owed} payments (${owed / 2:.2f})" in refusal
        researcher.get("/admin/payments")
    assert "simulated-00001" in everything(researcher.lab)


def test_purging_removes_every_id_even_those_that_were_typed(run_study, config):
    researcher = run_study(5, config, dogs=1)
    lab, person = researcher.lab, finisher(researcher.lab)
    external_id = f"simulated-{person.id:05}"
    say(lab, person, f"My ID is {external_id.upper()}, thanks")
    researcher.post(f"/admin/participants/{person.pseudonym}/note", note=f"Is {external_id}")
    trials = rows(lab, "SELECT * FROM trials")
    researcher.post("/admin/control/entry", entry="closed")
    assert "Nothing was removed" in researcher.post("/admin/purge", confirm="").text

    assert "Removed 5 recruiter IDs" in researcher.post("/admin/purge", confirm="Purge").text
    stored = everything(lab)
    assert "simulated-0" not in stored.lower()
    assert "My ID is [ID removed], thanks" in stored
    assert rows(lab, "SELECT * FROM trials") == trials
    assert listed(researcher.post("/admin/participants", search=external_id)) == [person.pseudonym]
    assert is_turned_away(researcher, external_id)


@pytest.mark.parametrize("purging", [False, True], ids=["erase", "purge"])
def test_an_id_goes_wherever_it_was_typed_whatever_its_length_or_case(run_study, purging):
    researcher = run_study(7, teacher="optimal", dogs=1)
    lab, other = researcher.lab, finisher(researcher.lab)
    typed = {"S017": "s017", "jsmith": "JSmith", "anna.berg": "Anna.Berg", "Émile2024": "émile2024"}
    people = [finisher(lab, offset) for offset in range(1, 5)]
    text, home = f"With {', '.join(typed.values())}.", f"/admin/participants/{other.pseudonym}"
    say(lab, other, text)
    researcher.post(f"{home}/note", note=text)
    researcher.post(f"{home}/decision", decision="exclude", reason=text)
    researcher.post("/admin/control/entry", entry="closed", wave="main")
    for person, external_id in zip(people, typed, strict=True):
        rename(lab, person, external_id)

    erasures = {f"/admin/participants/{p.pseudonym}/erase": p.pseudonym for p in people}
    for address, word in ({"/admin/purge": "purge"} if purging else erasures).items():
        offered = as_offered(researcher.get(address))
        assert researcher.post(address, confirm=word, **offered).status_code == 200

    stored = everything(lab).lower()
    assert [each for each in ("s017", "jsmith", "anna.berg", "mile2024") if each in stored] == []
    assert rows(lab, "SELECT note FROM participants WHERE note != ''") == [
        ("With " + ", ".join(["[ID removed]"] * 4) + ".",)
    ]


def test_an_id_that_could_be_an_ordinary_word_goes_only_where_the_researcher_says(run_study):
    researcher = run_study(3, teacher="optimal", dogs=1)
    lab, person, other = researcher.lab, finisher(researcher.lab), finisher(researcher.lab, 1)
    rename(lab, person, "21")
    say(lab, other, "21", question="age")
    say(lab, other, "It took 21 steps. I sat next to 21.")
    address = f"/admin/participants/{person.pseudonym}/erase"
    page = researcher.get(address)
    assert page.text.count("<mark>21</mark>") == 2
    assert "have not seen" in researcher.post(address, confirm=person.pseudonym).text

    researcher.post(address, confirm=person.pseudonym, **as_offered(page) | {"remove": 2})

    theirs = "SELECT question, answer FROM survey_answers WHERE participant_id = :i"
    answers = dict(rows(lab, theirs, i=other.id))
    assert answers["strategy"] == "It took 21 steps. I sat next to [ID removed]."
    assert answers["age"] == "21"


def test_no_search_by_id_or_code_reaches_someone_who_was_erased(run_study):
    researcher = run_study(3, teacher="optimal", dogs=1)
    lab, person = researcher.lab, finisher(researcher.lab)
    home, keys = f"/admin/participants/{person.pseudonym}", ["S017", person.completion_code]
    rename(lab, person, "S017")
    other = f"/admin/participants/{finisher(lab, 1).pseudonym}/note"
    researcher.post(other, note=f"Sent us {person.completion_code.lower()}")
    for key in reversed(keys):
        assert listed(researcher.post("/admin/participants", search=key)) == [person.pseudonym]

    researcher.post(f"{home}/erase", confirm=person.pseudonym)

    assert "S017" not in researcher.get("/admin/participants", searching=1).text
    assert person.completion_code not in everything(lab).upper()
    for key in keys:
        assert listed(researcher.post("/admin/participants", search=key)) == []


def test_erasing_reaches_a_table_that_it_has_never_heard_of(run_study, request):
    researcher = run_study(3, teacher="optimal", dogs=1)
    lab, person, other = researcher.lab, finisher(researcher.lab), finisher(researcher.lab, 1)
    owner = Column("participant_id", ForeignKey("participants.id"), primary_key=True)
    diaries = Table("diaries", metadata, owner, Column("note", Text))
    request.addfinalizer(lambda: metadata.remove(diaries))
    lab.database.write(diaries.create)
    entries = [(person.id, "Mine"), (other.id, f"Met simulated-{person.id:05}")]
    lab.database.write(lambda connection: connection.execute(diaries.insert().values(entries)))

    researcher.post(f"/admin/participants/{person.pseudonym}/erase", confirm=person.pseudonym)

    assert rows(lab, "SELECT * FROM diaries") == [(other.id, "Met [ID removed]")]
