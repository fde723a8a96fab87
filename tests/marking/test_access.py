"""Who is let in, what a link gives, and the command itself."""

import json
import os
from urllib.parse import urlencode, urlsplit

import pytest

from tests.courses import run, write_source
from tests.marking.desks import Marker, desk_command, fetch, question_score


def test_without_a_link_nothing_is_given(markers):
    link = markers[0].link
    origin, guess = f"http://{urlsplit(link).netloc}", f"{link[:-33]}{'0' * 32}/"
    for url in (origin, f"{origin}/app.js", f"{origin}/desk/", guess, f"{guess}app.js"):
        assert fetch(url)[0] == 403
    assert fetch(f"{guess}api/overview?assignment=ps1", b"{}")[0] == 403
    assert fetch(link)[0] == fetch(link.rstrip("/"))[0] == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec_Fetch_Site": "cross-site"}, 403),
        ({"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "document"}, 403),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "https://hub.example", "Sec_Fetch_Site": "same-origin"}, 200),
        ({"Origin": "http://hub.example", "X_Forwarded_Host": "hub.example"}, 200),
    ],
)
def test_requests_from_other_sites_are_refused(markers, headers, status):
    assert fetch(f"{markers[0].link}api/hello", b"{}", **headers)[0] == status


def test_a_link_gives_a_students_files_and_no_other(markers):
    link = markers[0].link

    def download(student, name):
        query = urlencode({"assignment": "ps1", "student": student, "name": name})
        return fetch(f"{link}api/file?{query}")

    status, headers, content = download("ada", "page.html")
    assert (status, content) == (200, b"<script>alert(4)</script>")
    assert headers["Content-Disposition"].startswith("attachment")
    for student, name in [
        ("ada", "link.txt"),
        ("ada", "../../../gradebook.db"),
        ("../source", "ps1.ipynb"),
    ]:
        assert download(student, name)[0] == 409
    assert fetch(f"{link}../server.py")[0] == fetch(f"{link}server.py")[0] == 403
    assert fetch(f"{link}api/overview?assignment=..", b"{}")[0] == 409
    assert fetch(f"{link}api/save?assignment=ps1", b"[")[0] == 409


def test_the_command_under_a_hubs_prefix_with_revoking_and_a_kill(root):
    hub = {"JUPYTERHUB_SERVICE_PREFIX": "/services/marking/"}
    arguments = "ps1", "--marker", "Ana Lü", "--port", 0
    with desk_command(root, *arguments, env=os.environ | hub) as (desk, links):
        assert links["Ana Lü"].startswith("http://127.0.0.1:")
        assert "/services/marking/desk/" in links["Ana Lü"]
        added = run(root, "mark", "--marker", "ben").stdout
        his = added.split()[-1]
        assert "open already" in added and links["Ana Lü"] in added
        assert json.loads(fetch(f"{his}api/hello", b"{}")[2])["marker"] == "ben"
        run(root, "mark", "--revoke", "Ben")
        assert fetch(his)[0] == 403
        Marker(links["Ana Lü"]).mark("ps1/why", "ada", score=0.5)
        desk.kill()
    assert question_score(root, "ada").score == 0.5


def test_nothing_graded_is_said(tmp_path):
    write_source(tmp_path)
    assert "Run `mle-course grade ps1` first" in run(tmp_path, "mark", "ps1", check=False).stderr
