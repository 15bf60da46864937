"""The own-task template, as it is and with mistakes put in."""

from app.study.templates import write_template


def own_task(folder, *edits):
    """Write the template with each `(old, new)` replaced in its Python, and give the study file."""
    study_file, *files = write_template("own-task", folder)
    [source] = (file for file in files if file.suffix == ".py")
    text = source.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    source.write_text(text)
    return study_file


def line_of(study_file, words):
    [source] = study_file.parent.glob("*.py")
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if words in line)


def teach_every_robot(page):
    """From the consent form to the last page, by keyboard, with the two cards at each boundary."""
    for _ in ("consent", "instructions"):
        page.locator("main form button").first.press("Enter")
    for round in (1, 2, 3):
        for step, card in enumerate((page.locator(".light").last, page.locator(".heavy").first), 1):
            page.wait_for_selector(
                f"[data-phase=answering][data-round='{round}'][data-step='{step}']"
            )
            card.press("Enter")
        page.locator("[data-phase=outcome] #onward:not([aria-disabled=true])").press("Enter")
    page.wait_for_selector("#task", state="detached")
