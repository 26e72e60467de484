# Needs Python 3.11 or later. Options for the build go in ARGS: make book ARGS="--quick --pdf"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: book test lint bench lab

book: $(VENV)/.has-pdf
	$(BIN)/pcastab build $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# horns asks for NumPy 1, and works with 2.
bench: $(VENV)/.has-bench
	$(INSTALL) --no-deps horns==0.6.0
	for name in $(or $(ARGS),engine interfaces selection_speed diagnosis_speed scale book); do \
	  $(BIN)/python tests/benchmarks/$$name.py || exit; done

lab: $(VENV)/.has-lab
	$(BIN)/jupyter lab notebooks

# A stamp for each extra, so that nothing touches the network once it is installed.
$(VENV)/.has-%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable ".[$*]"
	touch $@
