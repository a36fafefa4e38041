import shutil
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from werkzeug.security import generate_password_hash

from medsift.api.index import Index
from medsift.webui import server, users
from medsift.webui.app import create_app
from medsift.webui.views import Views

TOKEN = "the-token-of-the-tests-0123456789"
PASSWORD = "correct horse battery"


class Site:
    """The application over an index of its own, called in this process or served on a free port."""

    def __init__(self, folder):
        self.folder, self.users, self.views = folder, users.Users(folder), Views(folder)
        self.app = create_app(self.views, TOKEN, server.host_names("127.0.0.1", ()))

    def client(self, token=None):
        client = self.app.test_client()
        if token:
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client

    def user(self, name, role="notes", study=None):
        """A client that is signed in as the user, who is added if need be."""
        if name not in self.users.names():
            self.users.add(name, PASSWORD, role, study)
        return self.client(self.client().post("/api/login", json={"name": name, "password": PASSWORD}).json["token"])

    @contextmanager
    def served(self):
        with server.listen("127.0.0.1", 0) as listener:
            running = server.create_server(self.app, listener)
            thread = threading.Thread(target=running.run, daemon=True)
            thread.start()
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            running.task_dispatcher.shutdown()
            running.trigger.pull_trigger(lambda: running.asyncore.close_all(running._map))
            thread.join()


@pytest.fixture
def site_of():
    """Serves the folder of an index, which it closes."""
    sites = []

    def serve(index):
        index.close()
        sites.append(Site(index.path))
        return sites[-1]

    yield serve
    for site in sites:
        site.views.close()


@pytest.fixture
def site(sample_index, tmp_path):
    """A copy of the sample's index, with no user yet."""
    ignored = shutil.ignore_patterns("review.*", "users.*")
    site = Site(shutil.copytree(sample_index.path, tmp_path / "site.idx", ignore=ignored))
    yield site
    site.views.close()
    shutil.rmtree(site.folder)


@pytest.fixture
def owner(site):
    return site.client(TOKEN)


@pytest.fixture(autouse=True)
def shortcuts(request, monkeypatch):
    """Cheap hashes, and views that load their parts on first use. The tests of commands and updates do without."""
    if not request.module.__name__.endswith(("test_commands", "test_updates")):
        monkeypatch.setattr(users, "generate_password_hash", partial(generate_password_hash, method="scrypt:256:8:1"))
        monkeypatch.setattr(Index, "warm", lambda self: None)
