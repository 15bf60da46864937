"""Counting those who have not consented: each person once, with nothing kept about them."""

from collections import OrderedDict
from functools import partial

from flask import after_this_request, current_app, request

from app.lab import Lab
from app.participant.admission import Visitor
from app.participant.cookie import Cookie, read_cookie, set_cookie
from app.storage import studies
from app.storage.studies import Visit

MOST_REMEMBERED = 50_000
MARK_LENGTH = 8


def count_once(lab: Lab, visitor: Visitor, visit: Visit) -> None:
    if visitor.is_test:
        return
    count = f"{lab.study.wave}/{visit}"
    if external_id := visitor.arrival.external_id:
        is_first = _is_new(lab.sign(count, lab.id_hash(external_id)))
    else:
        is_first = _is_new_browser(lab.sign(count)[:MARK_LENGTH]) & _is_new_request(lab, count)
    if is_first:
        add = partial(studies.count_visit, wave=lab.study.wave, visit=visit)
        lab.database.write_together(add)


def _is_new(key: str) -> bool:
    """Remembered in this process only, and never written down."""
    seen: OrderedDict[str, None] = current_app.extensions.setdefault("counted", OrderedDict())
    if key in seen:
        return False
    seen[key] = None
    if len(seen) > MOST_REMEMBERED:
        seen.popitem(last=False)
    return True


def _is_new_browser(mark: str) -> bool:
    token, counts = read_cookie()
    if mark in counts:
        return False
    marked = Cookie(token, counts[-20 * MARK_LENGTH :] + mark)
    after_this_request(partial(set_cookie, cookie=marked))
    return True


def _is_new_request(lab: Lab, count: str) -> bool:
    """Without a cookie, a form that is sent again has the same nonce, and a reload says so."""
    if request.method == "POST":
        return _is_new(lab.sign(count, request.form.get("nonce", "")))
    return request.method == "GET" and request.headers.get("Cache-Control") not in (
        "max-age=0",
        "no-cache",
    )
