"""The study file's keys for recruiting and pay."""

from typing import Literal

from teaching.feedback.settings import Settings


class RecruitingSettings(Settings):
    recruiter: Literal["link", "mturk", "prolific", "connect", "sona"] = "link"

    def pay_facts(self) -> dict[str, object]:
        """What the texts may say about pay."""
        return {"bonus": None}
