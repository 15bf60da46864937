"""Each kind's built-in texts and questions, and the studies that `pawlab init` writes out.

`builtin/KIND/` has what a kind does not take from `builtin/common/`. `builtin/templates/NAME/` has
a study file, and any file of its own.
"""

import tomllib
from pathlib import Path
from typing import Any

from app.language import Catalogue, catalogues, speaking, t
from app.study.passages import reword
from teaching.errors import InputError
from teaching.tasks.kinds import DEFAULT_ID, Kind, built_in_kind

BUILT_IN = Path(__file__).parent / "builtin"
TEMPLATES = tuple(sorted(file.parent.name for file in BUILT_IN.glob("templates/*/study.toml")))
TEXTS = ("consent", "instructions", "debrief")


def default_texts(kind: Kind, template: str | None = None) -> dict[str, Any]:
    return {name: _read(f"{name}.md", f"templates/{template}", kind.name) for name in TEXTS}


def default_questions(kind: Kind, template: str | None = None) -> dict[str, Any]:
    questions = _read("questions.toml", f"templates/{template}", kind.name)
    return {"quiz": [], "survey": []} | tomllib.loads(questions)


def write_template(template: str, folder: Path, language: str = "en") -> list[Path]:
    """Write the study file, then its other files. Nothing is written if any is there already."""
    own = f"templates/{template}"
    task = tomllib.loads(_read("study.toml", own)).get("task", DEFAULT_ID)
    sources = (own, built_in_kind(task).name) if isinstance(task, str) else (own,)
    texts = dict.fromkeys([*TEXTS, *(file.stem for file in sorted((BUILT_IN / own).glob("*.md")))])
    texts_table = "# The texts, in Markdown.\n[texts]\n" + "".join(
        f'{name} = "{name}.md"\n' for name in texts
    )
    parts = (_read("study.toml", own), texts_table, _read("questions.toml", *sources))
    contents = {"study.toml": "\n".join(parts).encode()}
    contents |= {f"{name}.md": _read(f"{name}.md", *sources).encode() for name in TEXTS}
    for old, new in tomllib.loads(_read("rewording.toml", own)).items():
        contents = {
            name: text.replace(old.encode(), new.encode()) for name, text in contents.items()
        }
    if language != "en":
        contents["study.toml"] = f'language = "{language}"\n\n'.encode() + contents["study.toml"]
        with speaking(Catalogue(language, catalogues.shipped(language, sources[-1]))):
            for name in (name for name in contents if name.endswith(".md")):
                contents[name] = reword(contents[name].decode(), t).encode()
    for file in sorted((BUILT_IN / own).glob("*.*")):
        if file.name not in (*contents, "questions.toml", "rewording.toml"):
            contents[file.name] = file.read_bytes()
    files = {folder / name: content for name, content in contents.items()}
    for file in files:
        if file.exists():
            raise InputError(f"{file} already exists. Choose another folder, or move that file.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        file.write_bytes(content)
    return list(files)


def _read(name: str, *folders: str) -> str:
    """From the first of the folders that has it."""
    files = (BUILT_IN / folder / name for folder in (*folders, "common"))
    return next(file for file in files if file.exists()).read_text(encoding="utf-8")
