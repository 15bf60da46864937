"""The dashboard across real processes: two instances, and the demo."""

import io
import json
import re
import signal
import socket
import subprocess
import zipfile
from pathlib import Path

import httpx
from websockets.sync.client import connect

from tests.support.dashboard import PASSWORD, csrf_token, ticket
from tests.support.servers import PAWLAB, Server, clean_environment, free_port, wait_until


def post(client, page, action, **form):
    return client.post(action, data=form | {"csrf_token": csrf_token(client.get(page).text)})


def receive(line, wanted):
    while wanted not in (frame := line.recv(timeout=60)):
        if frame == "2":
            line.send("3")
    return frame


def test_two_instances_agree_on_everything_with_their_queue_down(tmp_path, postgres):
    database_url = postgres.new_database()
    with socket.socket() as dead_queue:
        dead_queue.bind(("127.0.0.1", 0))
        environment = {"REDIS_URL": f"redis://127.0.0.1:{dead_queue.getsockname()[1]}"}
        with (
            Server(tmp_path, "", database_url, environment) as one,
            Server(tmp_path, "", database_url, environment) as other,
            httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client,
            connect(
                f"ws://127.0.0.1:{other.port}/socket.io/?EIO=4&transport=websocket", proxy=None
            ) as line,
        ):
            link = other.url + re.search(r"/admin/set-up/\S+", one.log)[0]
            overview = post(client, link, link, name="lab", password=PASSWORD, again=PASSWORD)
            auth = {"ticket": ticket(overview.text), "view": "overview"}
            line.send(f"40/admin,{json.dumps(auth)}")
            assert "Entry open" in receive(line, "optimal 8.63")

            control = f"{one.url}/admin/control"
            post(client, control, f"{control}/entry", entry="paused", wave="main")
            receive(line, "Entry paused")

            post(client, control, f"{one.url}/admin/data", kind="export")
            wait_until(lambda: "export.zip" in client.get(f"{other.url}/admin/data").text, 120)
            archive = client.get(f"{other.url}/admin/data/export.zip").content
            changes = zipfile.ZipFile(io.BytesIO(archive)).read("data/description-changes_data.csv")
            assert b"pause" in changes

            for server in (one, other):
                mapped = " ".join(each.path for each in server.worker.memory_maps())
                assert not re.search("numpy|pandas|scipy|matplotlib", mapped)

            post(client, control, f"{one.url}/admin/sign-out")
            receive(line, "41/admin")
            assert client.get(f"{other.url}/admin").url.path == "/admin/sign-in"


def test_the_demo_is_alive_marked_private_and_gone_afterwards(tmp_path):
    scratch, url = tmp_path / "scratch", f"http://127.0.0.1:{free_port()}"
    scratch.mkdir()
    # The demo must never open a real study's database, and this address would stop it if it did.
    environment = clean_environment(TMPDIR=str(scratch), DATABASE_URL="not a database")
    command = [*PAWLAB, "demo", "--port", url.rpartition(":")[2]]
    with (
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as demo,
        httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=60) as client,
    ):
        try:
            link = next(line for line in demo.stdout if "Dashboard" in line).split()[1]
            for path in ("/admin", f"{link}x", "/admin/demo/x"):
                assert "<strong>Simulated.</strong>" in (page := client.get(path).text)
                assert "Sign out" not in page
            assert "of 305" in client.get(link).text
            watch = wait_until(lambda: re.search(r'href="([^"]+)#live"', client.get("/admin").text))
            sections = re.findall(r'<a href="(/admin[^"]*)"', client.get("/admin/audit").text)
            for path in (*sections, watch[1], str(Path(watch[1]).parent), "/admin/screens"):
                assert "<strong>Simulated.</strong>" in client.get(path).raise_for_status().text
            assert "Simulated study" in client.get("/join").text
        finally:
            demo.send_signal(signal.SIGINT)
    assert list(scratch.iterdir()) == []
