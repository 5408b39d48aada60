PYTHON ?= python3
BIN := .venv/bin

.PHONY: app demo docs test lint test-packaging

app: .venv/.installed
	$(BIN)/neurobisim app

demo: .venv/.installed
	$(BIN)/neurobisim demo

# Many tests start a process, which would compile its sources anew wherever Python is told to keep no bytecode.
unexport PYTHONDONTWRITEBYTECODE

# Many also wait in real time, so there are more workers than a small machine has cores.
test: .venv/.installed-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist worksteal

docs: .venv/.installed
	$(BIN)/python docs/options.py

test-packaging: .venv/.installed-test
	$(BIN)/pytest -q -m packaging

# The folders install as neurobisim.*, so mypy sees them through a link of that name.
# What it infers for a tuple of unlike arrays depends on the hash seed.
lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && ln -s "$(CURDIR)" "$$links/neurobisim" && cd "$$links" && \
	PYTHONHASHSEED=0 "$(CURDIR)/$(BIN)/mypy" --config-file neurobisim/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" \
	--explicit-package-bases neurobisim/data neurobisim/models neurobisim/devices neurobisim/pipeline

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e '.[$*]'
	touch $@ .venv/.installed
