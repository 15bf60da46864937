"""The audit log's page."""

from typing import get_args

from flask import Blueprint, render_template, request
from sqlalchemy import func, select, true

from app.admin.paging import PAGE_SIZE, Paging, wanted_page
from app.lab import current_lab
from app.storage.audit import Kind
from app.storage.tables.study import audit_log

blueprint = Blueprint("audit", __name__)


@blueprint.get("/audit")
def show() -> str:
    kind = request.args.get("kind") if request.args.get("kind") in get_args(Kind) else None
    chosen = audit_log.c.kind == kind if kind else true()
    with current_lab().database.read() as connection:
        total = connection.execute(select(func.count(audit_log.c.id)).where(chosen)).scalar_one()
        paging = Paging(total, wanted_page())
        newest = select(audit_log).where(chosen).order_by(audit_log.c.id.desc())
        entries = connection.execute(newest.offset(paging.offset).limit(PAGE_SIZE)).all()
    return render_template("admin/audit.html", entries=entries, paging=paging, kind=kind)
