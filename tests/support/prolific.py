"""A fake Prolific that follows the published API, down to a pay call that pays on every repeat."""

import json
import math
import re
from collections import Counter
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import count
from urllib.parse import parse_qs, urlsplit

from app.storage.tables.base import now
from tests.support.fakes import Fake

PAY_CALL = r"POST .*/pay/"
HOLDS_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")
REQUIRED = (
    *("name", "description", "external_study_url", "prolific_id_option", "project", "reward"),
    *("total_available_places", "estimated_completion_time", "completion_codes"),
)
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}


class RefusalError(Exception):
    pass


def require(condition, detail, status=400):
    """The specification gives 400 for every error, also for what does not exist."""
    if not condition:
        raise RefusalError(status, detail)


def with_fees(cents):
    return cents + math.ceil(cents / 3)


class FakeProlific(Fake):
    TOKEN = "fake-token-7f3a9c51"

    def __init__(self):
        super().__init__()
        self.numbers = count(1)
        self.currency = "GBP"
        self.balance = 500_000
        self.projects = {self.new_id(): "Dogs"}
        self.studies, self.submissions, self.bulks = {}, {}, {}
        self.bonuses = []
        """Each (submission, cents) that has left the wallet."""
        self.shown = math.inf
        """How many of them the records show."""
        self.rewards = Counter()
        self.quote_factor = 1
        self.losing = False
        """Whether it takes pay calls and then pays nothing."""
        self.workspaces = {"w1": "Lab"}

    @property
    def environment(self):
        return {"PROLIFIC_API_TOKEN": self.TOKEN, "PROLIFIC_API_URL": f"{self.url}/api/v1"}

    @property
    def study(self):
        (only,) = self.studies.values()
        return only

    @property
    def received(self):
        """Every bonus that each participant got."""
        paid = {}
        for submission, cents in self.bonuses:
            paid.setdefault(self.submissions[submission]["participant"], []).append(cents)
        return paid

    def new_id(self):
        return f"6a{next(self.numbers) * 0x9E3779B97F4A7C15 % 16**22:022x}"

    def lag(self):
        self.shown = len(self.bonuses)

    def catch_up(self):
        self.shown = math.inf

    # What a participant does on Prolific

    def take_place(self, participant=None):
        """Returns the submission, and the path that Prolific sends its owner to."""
        study = self.study
        taken = sum(each["status"] in HOLDS_PLACE for each in self.submissions.values())
        assert study["status"] == "ACTIVE"
        assert taken < study["total_available_places"]
        submission = {
            "id": self.new_id(),
            "participant": participant or self.new_id(),
            "study_id": study["id"],
            "status": "ACTIVE",
            "started_at": now().isoformat(),
        }
        self.submissions[submission["id"]] = submission
        link = study["external_study_url"]
        for name, key in ("PROLIFIC_PID", "participant"), ("STUDY_ID", "study_id"):
            link = link.replace("{{%" + name + "%}}", submission[key])
        link = urlsplit(link.replace("{{%SESSION_ID%}}", submission["id"]))
        return submission, f"{link.path}?{link.query}"

    def submit(self, submission, code, minutes=12):
        submission |= {"status": "AWAITING REVIEW", "entered_code": code}
        started = datetime.fromisoformat(submission["started_at"])
        submission["completed_at"] = (started + timedelta(minutes=minutes)).isoformat()
        actions = {each["code"]: each["actions"] for each in self.study["completion_codes"]}
        if any(each["action"] == "REQUEST_RETURN" for each in actions.get(code, ())):
            submission["return_requested"] = submission["completed_at"]

    def follow_exit(self, submission, page, minutes=12):
        link = re.search(r'"(https://app\.prolific\.com/submissions/complete\?[^"]+)"', page)[1]
        self.submit(submission, parse_qs(urlsplit(link).query)["cc"][0], minutes)

    # The API

    def answer(self, line, given, headers):
        try:
            require(headers["Authorization"] == f"Token {self.TOKEN}", "Bad token.", 401)
            for pattern, (status, handle) in self._routes().items():
                if found := re.fullmatch(pattern.replace(" ", " /api/v1/"), line):
                    return status, json.dumps(handle(*found.groups(), **given))
            raise RefusalError(404, "Not found.")
        except RefusalError as refusal:
            return refusal.args[0], self.error_text(*refusal.args)

    def error_text(self, status, detail="No."):
        error = {"status": status, "error_code": 140001, "title": "Error", "detail": detail}
        return json.dumps({"error": error}) if (status or 500) < 500 else "<html>Oops</html>"

    def _routes(self):
        funds = {"currency_code": self.currency, "available_balance": self.balance}
        return {
            "GET users/me/": (200, lambda: {"id": "me"}),
            "GET workspaces/": (200, partial(self._slice, self.workspaces)),
            "GET workspaces/w1/projects/": (200, partial(self._slice, self.projects)),
            r"GET workspaces/\w+/projects/": (200, partial(self._slice, {})),
            "GET workspaces/w1/balance/": (200, lambda: funds),
            r"GET projects/(\w+)/": (200, lambda id: {"id": id, "workspace": "w1"}),
            r"GET projects/(\w+)/studies/": (200, self._list_studies),
            "POST study-cost-calculator/": (200, self._cost),
            "POST studies/": (201, self.create_study),
            r"GET studies/(\w+)/": (200, self._study),
            r"PATCH studies/(\w+)/": (200, self._change),
            r"POST studies/(\w+)/transition/": (200, self._transition),
            "GET submissions/": (200, self._list_submissions),
            r"GET submissions/(\w+)/": (200, self._submission),
            "POST submissions/bulk-approve/": (200, self._approve),
            "POST submissions/bonus-payments/": (201, self._set_up_bonuses),
            r"POST bulk-bonus-payments/(\w+)/pay/": (202, self._pay),
        }

    def _page(self, rows, page="1", page_size="20"):
        page, size = int(page), int(page_size)
        require(page == 1 or (page - 1) * size < len(rows), "Invalid page.", 404)
        following = f"{self.url}/next" if page * size < len(rows) else None
        results = rows[(page - 1) * size : page * size]
        return {"results": results, "_links": {"next": {"href": following}}}

    def _slice(self, titles, limit="20", offset="0", **ignored):
        """As Prolific's own command-line client reads these lists."""
        rows = [{"id": id, "title": title} for id, title in titles.items()]
        return {"results": rows[int(offset) :][: int(limit)], "meta": {"count": len(rows)}}

    def _list_studies(self, project, **paging):
        return self._page([s for s in self.studies.values() if s["project"] == project], **paging)

    def _cost(self, reward, total_available_places):
        """At the account's fees, which are not those of this workspace."""
        return {"total_cost": reward * 1.2 * total_available_places}

    def create_study(self, **study):
        require(all(key in study for key in REQUIRED), "A required field is missing.")
        require(isinstance(study["reward"], int), "The reward is in cents.")
        codes = [each["code"] for each in study["completion_codes"]]
        require(len(set(codes)) == len(codes), "Completion codes must be unique.")
        for action in (action for each in study["completion_codes"] for action in each["actions"]):
            require(action["action"] != "REQUEST_RETURN" or action["return_reason"], "No reason.")
        study |= {"id": self.new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return self._study(study["id"])

    def _study(self, id):
        require(id in self.studies, "Not found.")
        study = self.studies[id]
        study["total_cost"] = float(with_fees(study["reward"]) * study["total_available_places"])
        return study

    def _change(self, id, **changes):
        study = self._study(id)
        if study["status"] != "UNPUBLISHED":
            require(set(changes) <= {"internal_name", "total_available_places"}, "It is published.")
            more = changes.get("total_available_places", study["total_available_places"])
            more -= study["total_available_places"]
            require(more >= 0, "Places can only be increased.")
            self._charge(with_fees(study["reward"]) * more)
        study |= changes
        return self._study(id)

    def _transition(self, id, action):
        study = self._study(id)
        require((study["status"], action) in TRANSITIONS, "Invalid transition.")
        if action == "PUBLISH":
            self._charge(with_fees(study["reward"]) * study["total_available_places"])
        study["status"] = TRANSITIONS[study["status"], action]
        return study

    def _charge(self, cents):
        require(cents <= self.balance, "Insufficient funds.")
        self.balance -= cents

    def _list_submissions(self, study, ordering, **paging):
        names = {"participant": "participant_id", "entered_code": "study_code"}
        rows = [
            {names.get(key, key): value for key, value in each.items() if key != "study_id"}
            for each in self.submissions.values()
            if each["study_id"] == study
        ]
        return self._page(rows, **paging)

    def _submission(self, id):
        require(id in self.submissions, "Not found.")
        shown = self.bonuses[: min(self.shown, len(self.bonuses))]
        paid = [float(cents) for submission, cents in shown if submission == id]
        return self.submissions[id] | {"bonus_payments": paid}

    def _approve(self, submission_ids):
        for submission in map(self.submissions.get, submission_ids):
            if submission["status"] == "AWAITING REVIEW":
                submission["status"] = "APPROVED"
                self.rewards[submission["participant"]] += self.study["reward"]
        return "Bulk approve in progress"

    def _set_up_bonuses(self, study_id, csv_bonuses):
        rows = [line.split(",") for line in csv_bonuses.splitlines()]
        require(len(rows) <= 200, "Too many bonuses at once.")
        require(all(id in self.submissions for id, _ in rows), "Some did not take part.")
        id = self.new_id()
        self.bulks[id] = [(to, int(Decimal(sum) * 100 * self.quote_factor)) for to, sum in rows]
        amount = sum(cents for _, cents in self.bulks[id])
        money = {"amount": amount, "fees": with_fees(amount) - amount, "vat": 0}
        money["total_amount"] = with_fees(amount)
        return {"id": id, "study": study_id} | {key: float(value) for key, value in money.items()}

    def _pay(self, id):
        if not self.losing:
            self._charge(with_fees(sum(cents for _, cents in self.bulks[id])))
            self.bonuses += self.bulks[id]
        return "Bonus payment request accepted"
