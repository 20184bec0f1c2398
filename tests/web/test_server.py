"""The server bounds its work, and no client can hold it up."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from support import TOY, serving

HEAD = b"POST /analyze HTTP/1.1\r\nHost: localhost\r\n"


def post(url, **body):
    return httpx.post(f"{url}analyze", json=body, trust_env=False, timeout=60)


def stalled(url, sent):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=20)
    connection.sendall(sent)
    return connection


def test_the_work_of_a_request_is_limited():
    with serving(TOY) as (url, _):
        refused = post(url, tokens=["ev"] * 5000, top=20)
        assert refused.status_code == 413 and "2,500 words with top 20" in refused.json()["detail"]
        assert post(url, tokens=["ev"] * 5000).status_code == 200


def test_stalled_uploads_hold_up_neither_other_clients_nor_the_exit():
    with serving(TOY) as (url, process), ExitStack() as stack:
        for _ in range(70):
            stack.enter_context(stalled(url, HEAD + b"Content-Length: 99\r\n\r\n{"))
        assert post(url, tokens=["ev"]).status_code == 200
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=20)[1]


def test_a_half_sent_head_is_closed():
    code = "import morph_allen.commands, morph_allen.web.app; morph_allen.web.app.SECONDS_FOR_REQUEST = 0.2\n"
    code += f"morph_allen.commands.main(['serve', {str(TOY)!r}, '--port=0'])"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as process:
        try:
            with stalled(process.stderr.readline().split()[1], HEAD) as connection:
                assert connection.recv(1) == b""
        finally:
            process.kill()


def test_it_listens_on_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with serving(TOY, "--host=::1") as (url, _):
        assert url.startswith("http://[::1]:") and post(url, tokens=["ev"]).status_code == 200


def test_scripts_are_served_as_scripts_whatever_the_system_says(analyzer):
    import mimetypes

    from fastapi.testclient import TestClient

    from morph_allen.web.app import create_app

    mimetypes.add_type("text/plain", ".js")
    assert TestClient(create_app(analyzer)).get("/main.js").headers["content-type"].startswith("text/javascript")
