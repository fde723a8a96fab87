"""The built wheel, outside the checkout, where the reference and solutions lie in site-packages."""

import json
import os
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.courses import REPO, submit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, REPO]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(folder / "venv", symlinks=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    # The dependencies come from this environment. Its link to the checkout is not followed.
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])

    def run(*arguments, cwd=folder):
        command = [folder / "venv/bin/python", "-m", "autograder", *arguments]
        not_activated = os.environ | {"PATH": os.defpath}
        done = subprocess.run(command, cwd=cwd, env=not_activated, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run, packages, folder / "demo", run("demo")


def test_the_demo_grades_a_simulated_class(installed):
    run, _, demo, said = installed
    rows = json.loads(run("grade", "02_gaussian", "--json", cwd=demo))["submissions"]
    assert len(rows) >= 30
    assert len({row["score"] for row in rows}) > 10
    assert [row["student"] for row in rows if row["status"] == "review"] == ["simulated-36"]
    assert len(list(demo.glob("feedback/*/02_gaussian/02_gaussian.html"))) == len(rows)
    assert (demo / "reports/02_gaussian.html").as_posix() in said
    assert 0 < said.index("Read again: lecture") < said.index("Notes:")


def test_students_cannot_read_the_installed_secrets(installed):
    run, packages, demo, _ = installed
    secrets = [
        packages / "mle_helpers/__init__.py",
        packages / "autograder/shipped/source/02_gaussian/02_gaussian.ipynb",
        packages / "autograder/demo/simulated_code.py",
        demo / "source/02_gaussian/02_gaussian.ipynb",
        demo / "submitted/simulated-01/02_gaussian/02_gaussian.ipynb",
        demo / "gradebook.db",
        demo / "course.toml",
    ]
    assert all(path.exists() for path in secrets)
    code = f"for path in {list(map(str, secrets))}:\n"
    code += "    try: open(path)\n    except PermissionError: print('refused')"
    submit(demo, "spy", {"variance_mle": code}, "02_gaussian")
    run("grade", "02_gaussian", cwd=demo)
    notebook = (demo / "autograded/spy/02_gaussian/02_gaussian.ipynb").read_text()
    (demo / "submitted/spy").rename(demo / "spy")
    assert notebook.count("refused\\n") == len(secrets)


def test_selfcheck_is_silent_in_a_source_folder_and_warns_a_strayed_notebook(installed, tmp_path):
    _, packages, demo, _ = installed
    code = "import selfcheck; print(selfcheck.__file__); selfcheck.selfcheck('mean_mle')"
    command = [packages.parents[2] / "bin/python", "-c", code]
    in_source = subprocess.check_output(command, cwd=demo / "source/02_gaussian", text=True)
    assert in_source == f"{packages / 'selfcheck/__init__.py'}\n"
    assert "Nothing was checked" in subprocess.check_output(command, cwd=tmp_path, text=True)
