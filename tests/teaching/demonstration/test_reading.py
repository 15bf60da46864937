from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teaching.demonstration.tables import parse_concepts
from teaching.demonstration.taxi import Taxi, play
from teaching.demonstration.taxi.notation import parse_lesson
from teaching.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "up left pickup(P,L0) dropoff(P,L1)",
        "# A title\r\nUP\r\n\r\n West\r\nPick up (p, l0)  # why not\r\nputdown(taxi, P, L1)\r\n",
        "up, left; pickup(P;L0)\tdrop_off(T,P,L1)",
        '["up", "left", "pickup(P,L0)", "dropoff(P,L1)"]',
        'step,action,note\n1,up,\n2,left,"so,\nleft"\n3,"pickup(P,L0)",\n4,dropoff(P,L1),\n',
        "Action list\n\nStep; Action \n1;up\n;\n2;left\n3;pickup(P,L0)\n4;dropoff(P,L1)",
        "action\nup\nleft\npickup(P,L0)\ndropoff(P,L1)",
        "#,action\n#1,up\n2,left\n3,pickup(P,L0)\n4,dropoff(P,L1)",
        "note,action\ntry #1,up\n,left\n# A comment\n,pickup(P,L0)\n,dropoff(P,L1)",
    ],
)
def test_a_lesson_reads_the_same_however_it_was_saved(text):
    assert list(map(str, parse_lesson(text))) == ["up", "left", "pickup(P,L0)", "dropoff(P,L1)"]


def test_a_bare_pickup_or_dropoff_means_the_passenger_and_the_nearer_landmark():
    lesson = play(Taxi(), "pickup up dropoff")
    assert [str(step.action) for step in lesson] == ["pickup(P,L0)", "up", "dropoff(P,L1)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("up\nlfet", "Line 2: 'lfet' is not an action"),
        ("up 3", "'3' is not an action"),
        ("up(P)", "takes no objects"),
        ("pickup(P,P)", "two of P, L0 and L1"),
        ("pickup(P,L0", "Line 1"),
        ("step,action\n1,up\n2,", "Line 3 has nothing in the 'action' column"),
        ("step,action\n2,up\n1,left", "Line 3 starts another lesson or is out of order"),
        ("participant,action\na,up\nb,left", "Line 3 starts another lesson"),
        ("step,action\n1,#N/A", "'#N/A' is not an action"),
        ('action,note\nup,"so\nleft,', "Line 2: check the quotation marks"),
        ("action,Action\nup,down", "two columns headed 'action'"),
        pytest.param("up " * 10_001, "over 10,000 steps", id="long"),
    ],
)
def test_a_lesson_that_could_be_misread_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_lesson(text)


@pytest.mark.parametrize(
    "text",
    [
        "concept,x,y\na,1,0\nb,1,1\n",
        "My concepts\n\n Concept ; x ; y ;\n\na;1,0;0\nb;1;TRUE;\n;;\n",
        '\tx\t"concept"\ty\n0\t1\ta\tfalse\n1\t1.0\tb\t1',
    ],
)
def test_a_concept_table_reads_the_same_however_it_was_saved(text):
    found = parse_concepts(text)
    assert (found.instances, found.concepts) == (["x", "y"], {"a": ["1", "0"], "b": ["1", "1"]})


@pytest.mark.parametrize("text", ["010\n110", "# Two\r\n0,1,0\r\n\r\n1 1 0\r\n"])
def test_rows_of_bits_need_no_header(text):
    assert list(parse_concepts(text).concepts) == ["010", "110"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "concepts must be from 1"),
        ("name,x\na,1", "column headed 'concept'"),
        ("10,1\n1,10", "Line 1"),
        ("concept,x,y\na,1", "Line 2 needs a concept's name and 2 labels"),
        ("concept,x,y\na,,1", "Line 2 needs"),
        ("concept,x\na,1\na,0", "'a' is listed twice"),
        ("concept,x\na,1\nb,l", "Line 3: the labels mix words"),
        ("concept,x\na,yes\nb,N/A", "Line 3: 'n/a' marks a missing label"),
        ("concept,x\na,1\nTotal,1", "row of totals"),
        ("01\n01", "'01' is listed twice"),
    ],
)
def test_a_class_that_could_be_misread_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_concepts(text)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["action", "concept", "step", "up", "pickup", "nan", *'()01,;"#\n \0'])
    )
)
def test_any_text_is_read_or_refused_but_never_crashes(pieces):
    with suppress(InputError):
        assert len(play(Taxi(), "".join(pieces))) <= len(pieces)
    with suppress(InputError):
        assert parse_concepts("".join(pieces)).concepts
