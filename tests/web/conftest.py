import shutil
import threading
from contextlib import ExitStack, closing

import httpx2
import pytest

from cutline.jobs.settings import JobSettings
from cutline.web.app import build_app
from cutline.web.folder import Folder
from cutline.web.server import Server, listen
from cutline.web.studio import Studio


@pytest.fixture(scope="module")
def studio():
    with closing(Studio({})) as studio:
        yield studio


@pytest.fixture
def serve(studio):
    """Starts a real server on a free port, and gives a client for it."""
    with ExitStack() as stack:

        def start(folder=None, key=None, **settings):
            reviewed = folder and Folder(str(folder), JobSettings(**settings))
            listener = listen("127.0.0.1", 0)
            server = Server(build_app(studio, reviewed, key), on_stop=lambda: None)
            thread = threading.Thread(target=server.run, args=[[listener.socket]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            client = httpx2.Client(base_url=listener.address, timeout=120, trust_env=False)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def album(tmp_path, photos):
    """A folder with a cat and, one level down, a cup of coffee."""
    folder = tmp_path / "album"
    (folder / "kitchen").mkdir(parents=True)
    shutil.copy(photos[0], folder / "cat.png")
    shutil.copy(photos[1], folder / "kitchen" / "coffee.png")
    return folder
