from app.admin import wording


def test_a_message_marks_its_commands_and_escapes_the_rest():
    assert wording.with_code("Run `a <b>` & <i>") == "Run <code>a &lt;b&gt;</code> &amp; &lt;i&gt;"


def test_a_share_is_all_or_nothing_only_when_it_is():
    shown = [wording.percent(share) for share in (None, 0, 0.001, 0.5, 0.999, 1)]
    assert shown == ["–", "0%", "<1%", "50%", ">99%", "100%"]


def test_a_duration_carries_its_rounding_over():
    shown = [wording.duration(seconds) for seconds in (-3, 59.6, 3599.7)]
    assert shown == ["0 s", "1 min 0 s", "1 h 0 min"]
