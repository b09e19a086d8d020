import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest

from cutline.cli.main import main
from cutline.web.guard import is_loopback
from cutline.web.server import listen


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_command_serves_on_loopback_and_stops_cleanly_in_mid_job(album):
    command = [sys.executable, "-m", "cutline", "serve", album, "--port", "0", "--sidecar"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            [address] = re.findall(r"http://127\.0\.0\.1:\d+/ ", run.stdout.readline())
            with httpx2.Client(base_url=address.strip(), timeout=60, trust_env=False) as client:
                client.put("/api/folder/caption?photo=cat.png", json={"text": "Mine."})
                assert client.post("/api/folder/job").status_code == 202
            run.send_signal(signal.SIGINT)
            assert "Traceback" not in run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert run.returncode == 0
    assert (album / "cat.txt").read_text() == "Mine.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere: no such folder"),
        ([__file__], "not a folder"),
        (["--sidecar"], "give the FOLDER"),
        (["--port", "70000"], "65535 or less"),
        (["--host", ""], "--host is empty"),
        (["--device", "abacus"], "--device must be"),
    ],
)
def test_bad_arguments_fail_in_one_line(arguments, message, capsys):
    assert main(["serve", *arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_port_in_use_is_named_or_avoided(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 1
        assert f"port {port}: address already in use" in capsys.readouterr().err
        with listen("127.0.0.1", port, or_any=True).socket as other:
            assert other.getsockname()[1] != port


def test_an_address_that_others_can_reach_gets_a_key(monkeypatch):
    assert [is_loopback(host) for host in ("::1", "localhost", "0.0.0.0", "")] == [1, 1, 0, 0]
    monkeypatch.setattr("cutline.web.server.is_loopback", lambda host: False)
    listener = listen("127.0.0.1", 0)
    with listener.socket:
        assert re.search(r"/\?key=[\w-]{22}$", listener.address)
