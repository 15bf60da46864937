"""Choose the code for a replay. Only files that the analyst names ever run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from analysis.dataset.manifest import code_folder
from analysis.dataset.model import StudySettings
from teaching.errors import InputError


@dataclass
class Tasks:
    """Each condition's task, built from the settings and the analyst's own files."""

    sources: dict[Path, str]
    substitutes: dict[tuple[str, str], str] = field(default_factory=dict)
    """A sentence for each version and condition whose named file is not the stored source."""
    unchecked: dict[str, str] = field(default_factory=dict)
    """Why a condition cannot be replayed."""
    _built: dict[tuple[str, str, bool], Any] = field(default_factory=dict)

    def of(self, study: StudySettings, name: str, practice: bool = False) -> Any:
        """The task, or `None` if it needs code that nobody has vouched for."""
        if (key := (study.version, name, practice)) not in self._built:
            condition = study.design.condition(name, practice)
            code = {file: self._source(study, name, file) for file in condition.files}
            self._built[key] = None if None in code.values() else condition.build(code)
        return self._built[key]

    def _source(self, study: StudySettings, name: str, file: str) -> str | None:
        stored = _lines(study.code.get(file, ""))
        same = [path for path, source in self.sources.items() if _lines(source) == stored]
        # A Windows path understands both kinds of slash.
        namesakes = [path for path in self.sources if path.name == PureWindowsPath(file).name]
        only = list(self.sources) if len(self.sources) == len(study.code) == 1 else []
        if not (candidates := same or namesakes or only):
            self.unchecked[name] = _never_run(study, name, file)
            return None
        if not same:
            self.substitutes[study.version, name] = (
                f"{candidates[0]} differs from the source of {file!r} stored with study version "
                f"{study.version}."
            )
        return self.sources[candidates[0]]


def _never_run(study: StudySettings, name: str, file: str) -> str:
    if isinstance(study.design.task, str):
        whose, how = f"Condition {name} uses the researcher's own learner", "it with --learner"
    else:
        whose, how = "The task is the researcher's own", "its study file with --study"
    return (
        f"{whose}, {file!r}, and code in a data set is never run. Read the copy in "
        f"{code_folder(study)}, and if you trust it, name {how}."
    )


def trusting(files: Sequence[Path]) -> Tasks:
    sources = {}
    for file in map(Path, files):
        try:
            sources[file] = file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{file} is not UTF-8 text. Name a Python file.") from error
    return Tasks(sources)


def _lines(source: str) -> list[str]:
    return source.rstrip().splitlines()
