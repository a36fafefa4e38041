"""The Flask application: the guards, the routes and what templates may call."""

from collections.abc import Collection
from functools import partial

from flask import Flask, g
from jinja2 import StrictUndefined

from medsift.webui import display, guards, marking, openapi
from medsift.webui.failures import respond_to
from medsift.webui.parameters import pairs
from medsift.webui.responses import link
from medsift.webui.routes import account, cohorts, documents, judging, reviews, search, validations, vocabulary
from medsift.webui.routing import Routes, allows
from medsift.webui.sessions import Sessions
from medsift.webui.users import Users
from medsift.webui.views import Views

_SURFACES = (search, documents, cohorts, reviews, validations, vocabulary, judging, account)
ROUTES = Routes(route for surface in _SURFACES for route in surface.routes)


@ROUTES.get("/api/openapi.json", "articles")
def description() -> object:
    """This description of the API."""
    return openapi.describe(ROUTES)


def create_app(views: Views, token: str, hosts: Collection[str]) -> Flask:
    app = Flask(__name__)
    app.config.update(HOST_NAMES={host.lower() for host in hosts}, MAX_CONTENT_LENGTH=guards.MOST_BODY_BYTES)
    app.extensions.update(views=views, sessions=Sessions(Users(views.folder), token))
    app.before_request(guards.admit)
    app.after_request(guards.protect)
    app.register_error_handler(Exception, respond_to)
    for route in ROUTES:
        app.add_url_rule(
            route.path, f"{route.method} {route.path}", partial(route.respond, views), methods=[route.method]
        )

    templates = app.jinja_env
    templates.undefined, templates.trim_blocks, templates.lstrip_blocks = StrictUndefined, True, True
    templates.filters.update(display.FILTERS)
    templates.globals.update(
        link=link, pairs=pairs, may=lambda access: allows(access, g.user), pieces=marking.pieces, blocks=marking.blocks
    )
    for name in templates.list_templates():  # compiled now, so that the first visitor does not wait
        templates.get_template(name)
    return app
