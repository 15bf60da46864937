"""What a page's templates and scripts are told: the task's files, and the study's language."""

from functools import cache, lru_cache

from flask import Flask, Response, abort, request, url_for
from markupsafe import Markup, escape
from sqlalchemy.exc import NoResultFound

from app import language
from app.lab import current_lab
from app.resources import ROOT
from app.study.pictures import pictures_of
from app.study.schema import Study
from app.web.static import FOR_EVER
from teaching.tasks.design import Round
from teaching.tasks.own import OwnTask


def init_frame(app: Flask) -> None:
    app.add_url_rule("/task/<version>.js", "own_script", _own_script)
    app.add_url_rule("/pictures/<version>/<digest>", "picture", _picture)
    app.before_request(_choose_language)
    app.jinja_env.globals.update(
        t=_t,
        local_money=language.local_money,
        plural=_plural,
        spoken=language.spoken.get,
        task_frame=_frame,
        script_phrases=_script_phrases,
        task_styles=_styles,
    )


def _choose_language() -> None:
    """That of the study on offer. A participant's own pages go on to choose their study's."""
    is_dashboard = request.path.startswith("/admin")
    language.spoken.set(language.ENGLISH if is_dashboard else current_lab().study.words)


@lru_cache(maxsize=64)
def _script_phrases(study: Study) -> dict[str, language.Phrase]:
    """Those that the page's scripts may ask for. The rest would only make each page heavier."""
    static = ROOT / "static"
    files = [*static.glob("participant/*.js"), *static.glob(f"tasks/{study.kind.name}/*.js")]
    labels = (label for key in study.task_keys for label in study.condition(*key).wording)
    sources = (file.read_text(encoding="utf-8") for file in files)
    everything = "\n".join([*sources, *labels, *study.code.values()]).replace("\\", "")
    return {key: phrase for key, phrase in study.words.phrases.items() if key in everything}


def _frame(study: Study, round: Round | None) -> dict[str, object]:
    """`Frame` in static/participant/types.d.ts, for a page with the scene of this round."""
    kind, practice = study.kind, study.practice_rounds
    rounds = len(study.schedule(study.cells[0].name))
    if isinstance(study.task, OwnTask):
        script = url_for("own_script", version=study.version)
    else:
        script = url_for("static", filename=f"tasks/{kind.name}/task.js")
    return {
        "script": script,
        "event": kind.keys.event,
        "round_key": kind.keys.round,
        "practice": practice,
        "rounds": rounds - practice,
        "last_round": practice + round.block * study.rounds if round else rounds,
    }


def _stored_study(version: str) -> Study:
    if not (version.isascii() and version.isalnum()):
        abort(404)
    try:
        return current_lab().study_version(version)
    except NoResultFound:
        abort(404)


def _picture(version: str, digest: str) -> Response:
    pictures = {each.digest: each for each in pictures_of(_stored_study(version)).values()}
    if digest not in pictures:
        abort(404)
    # Opened by itself, an SVG file could otherwise run a script as this site.
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    headers = {"Cache-Control": FOR_EVER, "Content-Security-Policy": policy}
    return Response(pictures[digest].content, mimetype=pictures[digest].media_type, headers=headers)


def _own_script(version: str) -> Response:
    study = _stored_study(version)
    if not isinstance(study.task, OwnTask):
        abort(404)
    source = study.code[study.task.script]
    return Response(source, mimetype="text/javascript", headers={"Cache-Control": FOR_EVER})


def _styles(study: Study) -> list[str]:
    kind = study.kind.name
    return [url_for("static", filename=f"tasks/{kind}/all.css")] if _has_styles(kind) else []


@cache
def _has_styles(kind: str) -> bool:
    return any((ROOT / "static" / "tasks" / kind).glob("*.css"))


def _t(english: str, /, **values: object) -> Markup:
    return _as_html(language.t(english), values)


def _plural(one: str, other: str, count: int, /, **values: object) -> Markup:
    return _as_html(language.plural(one, other, count), values)


def _as_html(text: str, values: dict[str, object]) -> Markup:
    """A translation stays text. Only a value that is already markup gets through as such."""
    show = language.spoken.get().show
    safe = {name: escape(show(value)) for name, value in values.items()}
    return Markup(language.fill(str(escape(text)), safe))
