"""The Flask application factory."""

from flask import Flask

from app.admin.blueprint import init_dashboard
from app.lab import Lab
from app.participant import entry, pages
from app.participant.frame import init_frame
from app.participant.task import TaskSocket
from app.resources import ROOT
from app.sockets.server import init_sockets
from app.web.limits import init_limits
from app.web.prefix import serve_under
from app.web.responses import init_web, trust_proxies


def create_app(lab: Lab) -> Flask:
    app = Flask("pawlab", root_path=str(ROOT))
    app.secret_key = lab.sign("sessions")
    app.extensions["pawlab"] = lab
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    init_web(app)
    init_frame(app)
    init_limits(app, lab)
    socketio = init_sockets(app)

    app.register_blueprint(entry.blueprint)
    app.register_blueprint(pages.blueprint)
    TaskSocket(lab, socketio.server)
    init_dashboard(app, lab, socketio.server)
    serve_under(app, lab.config.prefix)
    trust_proxies(app, lab.config.proxies)
    return app
