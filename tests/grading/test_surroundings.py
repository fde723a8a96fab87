"""What a result rests on must look the same to every command."""

from autograder.grading.surroundings import Packages


def test_what_a_package_adds_to_the_path_is_not_installed(tmp_path, monkeypatch):
    before = Packages().distributions
    (tmp_path / "tools" / "_vendor" / "inner-1.0.dist-info").mkdir(parents=True)
    (tmp_path / "tools" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "tools" / "_vendor")
    assert Packages().distributions == before
