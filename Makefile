PYTHON ?= python3

.PHONY: demo test test-system lint benchmark

demo: .venv/installed
	.venv/bin/mle-course demo

test: .venv-dev/installed
	.venv-dev/bin/python -m pytest -n auto --maxprocesses 4 --dist loadscope

# These need root, or a server such as PostgreSQL. `.ci/run` installs what they need.
test-system: .venv-dev/installed
	.venv-dev/bin/python -m pytest tests/system

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy

benchmark: .venv-dev/installed
	.venv-dev/bin/python -m tests.benchmarks.grading
	.venv-dev/bin/python -m tests.benchmarks.scale
	.venv-dev/bin/python -m tests.benchmarks.numerics

.venv/installed: EXTRAS = .
.venv-dev/installed: EXTRAS = .[site,cluster,dev]

%/installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --editable "$(EXTRAS)"
	touch $@
