"""Each kind's built-in texts and questions, and the studies that `pawlab init` writes out.

`builtin/KIND/` has what a kind does not take from `builtin/common/`. `builtin/templates/NAME/` has
a study file, and any text or code of its own. Its `rewording.toml` changes passages of the kind's
texts, which cannot be edited without changing the hash of each study that relies on them.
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
    contents = _contents(f"templates/{template}", language)
    files = {folder / name: content for name, content in contents.items()}
    for file in files:
        if file.exists():
            raise InputError(f"{file} already exists. Choose another folder, or move that file.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        file.write_bytes(content.encode())
    return list(files)


def _contents(own: str, language: str) -> dict[str, str]:
    kept = {
        file.name: file.read_text(encoding="utf-8") for file in sorted((BUILT_IN / own).glob("*.*"))
    }
    study, rewording = kept.pop("study.toml"), tomllib.loads(kept.pop("rewording.toml", ""))
    kept.pop("questions.toml", None)
    task = tomllib.loads(study).get("task", DEFAULT_ID)
    sources = (own, built_in_kind(task).name) if isinstance(task, str) else (own,)
    files = {f"{name}.md": _read(f"{name}.md", *sources) for name in TEXTS} | kept
    texts = [name for name in files if name.endswith(".md")]
    table = "".join(f'{Path(name).stem} = "{name}"\n' for name in texts)
    parts = study, f"# The texts, in Markdown.\n[texts]\n{table}", _read("questions.toml", *sources)
    files = {"study.toml": "\n".join(parts)} | files
    for old, new in rewording.items():
        files = {name: text.replace(old, new) for name, text in files.items()}
    if language != "en":
        files["study.toml"] = f'language = "{language}"\n\n{files["study.toml"]}'
        with speaking(Catalogue(language, catalogues.shipped(language, sources[-1]))):
            files |= {name: reword(files[name], t) for name in texts}
    return files


def _read(name: str, *folders: str) -> str:
    """From the first of the folders that has it."""
    files = (BUILT_IN / folder / name for folder in (*folders, "common"))
    return next(file for file in files if file.exists()).read_text(encoding="utf-8")
