import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.recruiters.id_lists import read_ids
from teaching.errors import InputError

ADA, BOB, SUBMISSION = "5f1c2b3a4d5e6f7a8b9c0d1e", "60ffe5c8371090c7041d43f8", "6" * 23 + "a"
EXPORT = [
    ["Submission id", "Participant id", "Status", "Country of birth"],
    [SUBMISSION, ADA, "APPROVED", "Korea, South"],
    [SUBMISSION, BOB, "RETURNED", "Côte d’Ivoire"],
]
QUALTRICS = (
    'Q1,PROLIFIC_PID\n"When did you start,\nroughly?",What is your Prolific ID?\n'
    '"{""ImportId"":""QID1""}","{""ImportId"":""QID2_TEXT""}"\n'
)


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["Pilot, March"], []]]),
    st.sampled_from([[], [[], ["", "", "", ""]], EXPORT]),
    st.sampled_from([str, str.upper, " {} ".format]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
)
def test_an_export_gives_its_participants_however_it_was_saved(
    separator, newline, title, tail, spell, encoding
):
    file = io.StringIO(newline="")
    rows = [list(map(spell, row)) for row in title + EXPORT + tail]
    csv.writer(file, delimiter=separator, lineterminator=newline).writerows(rows)
    ids = read_ids(file.getvalue().encode(encoding), "prolific").ids
    assert ids == [spell(ADA).strip(), spell(BOB).strip()]


@pytest.mark.parametrize(
    ("recruiter", "text", "ids"),
    [
        ("prolific", f"{ADA}, {BOB},\n\n'{ADA}' \"{BOB}\"", {ADA, BOB}),
        ("mturk", 'HITId,AssignmentId,WorkerId,Answer\n3H,3A,A1B2C3D4E5,"a\nb"', {"a1b2c3d4e5"}),
        ("connect", f"AssignmentId,ParticipantId\n{BOB},{ADA}0000AAAA", {f"{ADA}0000aaaa"}),
        ("link", "participant,recruiter_id\np-bcdfghjkmn,S017\np-bcdfghjkmp,", {"s017"}),
        ("link", "\nE-mail address\nann@dogs.example", {"ann@dogs.example"}),
        ("link", "Name,Student ID,Email\nAnn,S017,ann@dogs.example", {"s017"}),
        ("link", "S1, S2; S3", {"s1", "s2", "s3"}),
        ("prolific", f"{QUALTRICS}2030-01-01,{ADA}", {ADA}),
        ("link", f"{QUALTRICS}2030-01-01,S017", {"s017"}),
        ("link", "StartDate,ID\nStart Date,What is your ID?\n2030-01-01,S017", {"s017"}),
        ("link", "Ada Lovelace\nbob@dogs.example", {"ada lovelace", "bob@dogs.example"}),
        ("link", "Participants\nname,ID\nAnn,s\N{NO-BREAK SPACE}123", {"s 123"}),
        ("prolific", f'PROLIFIC_PID\n"{{""ImportId"":""PROLIFIC_PID""}}"\n{ADA}', {ADA}),
    ],
)
def test_each_services_list_is_read(recruiter, text, ids):
    assert set(map(str.casefold, read_ids(text.encode(), recruiter).ids)) == ids


def test_a_list_keeps_its_order_and_spelling_and_has_each_id_once():
    assert read_ids(b"Zoe\nAB12\nzoe\nab12", "link").ids == ["Zoe", "AB12"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "from 1 to"),
        (f"{ADA},APPROVED".encode(), "Line 1: 'APPROVED' is not an ID"),
        (f"Participant id\n{ADA}\n{BOB[:10]}".encode(), "Line 3"),
        (f"Status,Participant id\nAPPROVED,{ADA}\nAPPR".encode(), "Line 3 ends before"),
        (f'Participant id,Note\n{ADA},"open\n{BOB},x\n'.encode(), "quotation"),
        (b"Participant id\n5.5E+23", "spreadsheet has turned"),
        (ADA.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_ids(content, "prolific")


def test_the_command_lists_first_and_then_stores_only_hashes(make_office, database_url):
    office = make_office("prolific", database_url, token=False)
    assert ADA in office.command("recruit", "block", "-", input=ADA).output
    assert office.json("recruit")["blocked"] == 0
    office.command("recruit", "block", "-", "--confirm", input=ADA)
    added = office.command("recruit", "block", "-", "--confirm", input=f"{ADA} {BOB}")
    assert "2 IDs, of which 1 new" in added.output
    assert ADA not in str(office.rows("SELECT * FROM blocked_ids, audit_log"))
    office.json("recruit", "unblock", ADA.upper(), "--confirm")
    assert office.json("recruit")["blocked"] == 1
    assert "not on the list" in office.command("recruit", "unblock", ADA, "--confirm").stderr
    office.json("recruit", "unblock", "--confirm")
    assert office.json("recruit")["blocked"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Participants\nname,email\nAnn,ann@dogs.example", "none of its columns"),
        ("Participants\nname;email\nAnn;ann@dogs.example", "is not an ID"),
        ("Name,Email,Age\nAnn,ann@dogs.example,21", "none of its columns"),
        ("participant,condition\np-bcdfghjkmn,q0", "is a pseudonym.*--key"),
    ],
)
def test_a_table_that_would_keep_out_the_wrong_people_or_nobody_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_ids(text.encode(), "link")
