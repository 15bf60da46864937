"""A participant's one cookie, as the consent form says.

It names the browser's run. Until there is one it names only the counts that the browser is in,
is the same for everyone, and ends with the session.
"""

from typing import NamedTuple

from flask import Response, request, url_for

NAME = "pawlab_run"
RUN_SECONDS = 90 * 24 * 3600


class Cookie(NamedTuple):
    token: str = ""
    counts: str = ""


def read_cookie() -> Cookie:
    token, _, counts = request.cookies.get(NAME, "").partition(".")
    return Cookie(token, counts)


def set_cookie(response: Response, cookie: Cookie) -> Response:
    response.set_cookie(
        NAME,
        ".".join(cookie).removesuffix("."),
        max_age=RUN_SECONDS if cookie.token else None,
        path=url_for("entry.join"),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


def delete_cookie(response: Response) -> None:
    response.delete_cookie(NAME, path=url_for("entry.join"))
