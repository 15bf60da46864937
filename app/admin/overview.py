"""The overview page."""

from flask import Blueprint, render_template

blueprint = Blueprint("overview", __name__)


@blueprint.get("")
def show() -> str:
    return render_template("admin/layout.html")
