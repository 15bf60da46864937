"""Choose the code for a replay. Only files that the analyst names ever run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from analysis.dataset.model import StudySettings
from teaching.errors import InputError
from teaching.feedback.contract import check_learner
from teaching.feedback.settings import OwnLearner
from teaching.feedback.training import DogTask


@dataclass
class Tasks:
    """Each condition's task, built from the settings and the analyst's own files."""

    sources: dict[Path, str]
    substitutes: dict[tuple[str, str], str] = field(default_factory=dict)
    """A sentence for each version and condition whose named file is not the stored source."""
    unchecked: dict[str, str] = field(default_factory=dict)
    """Why a condition cannot be replayed."""
    _built: dict[tuple[str, str], DogTask | None] = field(default_factory=dict)

    def of(self, study: StudySettings, name: str) -> DogTask | None:
        if (study.version, name) not in self._built:
            self._built[study.version, name] = self._build(study, name)
        return self._built[study.version, name]

    def _build(self, study: StudySettings, name: str) -> DogTask | None:
        condition = study.conditions[name]
        if not isinstance(condition.learner, OwnLearner):
            return condition.build()
        file = condition.learner.file
        stored = _lines(study.code.get(file, ""))
        same = [path for path, source in self.sources.items() if _lines(source) == stored]
        # A Windows path understands both kinds of slash.
        namesakes = [path for path in self.sources if path.name == PureWindowsPath(file).name]
        only = list(self.sources) if len(self.sources) == len(study.code) == 1 else []
        if not (candidates := same or namesakes or only):
            self.unchecked[name] = (
                f"Condition {name} uses the researcher's own learner, {file!r}, and code in a data "
                f"set is never run. Read the copy in materials/learners/{study.version}, and if "
                "you trust it, name it with --learner."
            )
            return None
        task = condition.build({file: self.sources[candidates[0]]})
        if not same:
            # Only the stored source was checked when the study was loaded.
            check_learner(task.learner, [task.garden])
            self.substitutes[study.version, name] = (
                f"{candidates[0]} differs from the source of {file!r} stored with study version "
                f"{study.version}."
            )
        return task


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
