"""The built-in studies, written out for a researcher to edit."""

from pathlib import Path

from teaching.errors import InputError

BUILT_IN = Path(__file__).parent / "builtin"
TEMPLATES = ("dog", "scanner", "flowers")
TEXTS = ("consent", "instructions", "debrief")


def write_template(template: str, folder: Path) -> list[Path]:
    """Write the study file, then its texts. Nothing is written if any of them is there already."""
    texts_table = "# The texts, in Markdown.\n[texts]\n" + "".join(
        f'{name} = "{name}.md"\n' for name in TEXTS
    )
    parts = (_read(f"{template}.toml"), texts_table, _read("questions.toml"))
    contents = {folder / "study.toml": "\n".join(parts)}
    contents |= {folder / f"{name}.md": _read(f"{name}.md") for name in TEXTS}
    for file in contents:
        if file.exists():
            raise InputError(f"{file} already exists. Choose another folder, or move that file.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in contents.items():
        file.write_text(content, encoding="utf-8")
    return list(contents)


def _read(name: str) -> str:
    return (BUILT_IN / name).read_text(encoding="utf-8")
