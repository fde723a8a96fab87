PYTHON ?= python3
BIOME = npx --yes @biomejs/biome@2.6.12
QUICK_TESTS = $(addprefix tests/, test_architecture.py notebooks workspace/test_settings.py \
	checks/test_laws.py checks/test_tables.py repair/test_statements.py repair/test_stubs.py \
	execution/test_proof.py grading/test_scoring.py gradebook/term/test_lateness.py \
	reporting/test_similarity.py lms/test_systems.py lms/test_parts.py marking/test_board.py \
	publishing/material/test_support.py)

.PHONY: demo test test-quick test-slow test-system test-lowest lint benchmark pictures

demo: .venv/installed
	.venv/bin/mle-course demo

# Three workers, even on two cores, since many tests wait for a browser or a time limit.
test: .venv-dev/installed
	.venv-dev/bin/python -m pytest -n 3 --dist loadscope -m "not slow"

# The whole shipped course, the installed package, and long runs beside nbgrader and Dask.
test-slow: .venv-dev/installed
	.venv-dev/bin/python -m pytest -n 3 --dist loadscope -m slow

# The layout, the docs, and a sample of the tests that need no browser and no whole class.
test-quick: .venv-dev/installed
	.venv-dev/bin/python -m pytest -q -n 2 --dist loadscope $(QUICK_TESTS)

# These need root, or a server such as PostgreSQL. `.ci/run` installs what they need.
test-system: .venv-dev/installed
	.venv-dev/bin/python -m pytest tests/system

# Tries the lower bounds of pyproject.toml. The environment is made anew each time, since an
# installer would keep any newer version that it found there. The demo uses neither --help nor
# nbconvert, which draws formgrader's pages, so each has a line of its own.
test-lowest: .venv-dev/installed
	rm -rf .venv-lowest
	$(PYTHON) -m venv --without-pip .venv-lowest
	.venv-dev/bin/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--editable ".[site,cluster]"
	.venv-lowest/bin/mle-course demo .venv-lowest/demo
	.venv-lowest/bin/mle-course grade --help >/dev/null
	.venv-lowest/bin/jupyter-nbconvert --to html --stdout source/02_gaussian/*.ipynb >/dev/null
	cd .venv-lowest/demo && ../bin/mle-course refresh
	cd .venv-lowest/demo && ../bin/mle-course publish --out site

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/deptry .
	.venv-dev/bin/deptry . --exclude '\.venv' --ignore DEP004  # now with tests/, which may use the dev extra
	$(BIOME) lint --error-on-warnings .

benchmark: .venv-dev/installed
	.venv-dev/bin/python -m tests.benchmarks.grading
	.venv-dev/bin/python -m tests.benchmarks.scale
	.venv-dev/bin/python -m tests.benchmarks.marking
	.venv-dev/bin/python -m tests.benchmarks.markers
	.venv-dev/bin/python -m tests.benchmarks.bundle
	.venv-dev/bin/python -m tests.benchmarks.watching
	.venv-dev/bin/python -m tests.benchmarks.quiz
	.venv-dev/bin/python -m tests.benchmarks.features
	.venv-dev/bin/python -m tests.benchmarks.similarity
	.venv-dev/bin/python -m tests.benchmarks.numerics

pictures: .venv-dev/installed
	.venv-dev/bin/python -m tests.pictures

.venv/installed: EXTRAS = .
.venv-dev/installed: EXTRAS = .[site,cluster,dev]

%/installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --editable "$(EXTRAS)"
	touch $@
