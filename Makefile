# Each target installs what it needs into .venv. You need only Python 3.11 or later, or uv.
UV ?= $(shell command -v uv)
VENV ?= .venv
LABS ?= my-labs
BIN = $(VENV)/bin
# We install without compiling, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help lab update test lint notebooks slides figures site bench bench-sliders bench-all

help:
	@echo "make lab            copy the labs into $(LABS)/ and open the first in JupyterLab"
	@echo "make update         bring $(LABS)/ up to date with this clone, keeping your work"
	@echo "make test           run the tests and every notebook"
	@echo "make lint           check style and types"
	@echo "make notebooks      rebuild the notebooks from notebooks/source/"
	@echo "make slides         build the decks in slides/"
	@echo "make figures        draw the labs' figures afresh, in slides/diagrams/"
	@echo "make site           make the labs, the decks and the manual into a website in site/"
	@echo "make bench          time the models beside other libraries"
	@echo "make bench-sliders  time the sliders, in Python and in Chromium"
	@echo "make bench-all      those, and the search, memory, files, commands and site"
	@echo 'Add ARGS="..." to pass options on, as in: make lab ARGS="--no-browser"'

lab: $(VENV)/has-labs
	$(BIN)/mlai-lite lab "$(LABS)" $(ARGS)

update: $(VENV)/has-labs
	$(BIN)/mlai-lite update "$(LABS)" $(ARGS)

test: $(VENV)/has-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

notebooks: $(VENV)/has-author
	$(BIN)/mlai-lite build $(ARGS)

slides: $(VENV)/has-slides
	$(BIN)/mlai-lite slides $(ARGS)

figures: $(VENV)/has-slides
	$(BIN)/mlai-lite figures $(ARGS)

site: $(VENV)/has-site
	$(BIN)/mlai-lite site $(ARGS)

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks.models $(ARGS)

bench-sliders: $(VENV)/has-bench
	$(BIN)/python -m benchmarks.sliders $(ARGS)

bench-all: bench bench-sliders
	for name in search memory reading course site starting; do \
		$(BIN)/python -m benchmarks.$$name || exit; done

ifeq ($(UV),)
PYTHON ?= python3
# The pip that comes with an older Python takes twice as long to choose our packages.
CREATE = $(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit(\
	"This needs Python 3.11 or later. Name one, as in: make lab PYTHON=python3.12")' \
	&& $(PYTHON) -m venv $(VENV) && $(INSTALL) --quiet --upgrade pip
# Compiling every module takes most of pip's time, and Python compiles the few that we import.
INSTALL = $(BIN)/python -m pip install --no-compile
else
CREATE = "$(UV)" venv --seed --allow-existing $(if $(PYTHON),--python $(PYTHON)) $(VENV)
INSTALL = "$(UV)" pip install --python $(BIN)/python
endif

# These empty files record what is installed, so that we install only when there is work to do.
$(VENV)/has-pip:
	@$(CREATE)
	@touch $@

$(VENV)/has-labs: pyproject.toml $(VENV)/has-pip
	$(INSTALL) --editable .
	@echo "To type mlai-lite commands in a terminal, first run: source $(BIN)/activate"
	@touch $@

$(VENV)/has-%: pyproject.toml $(VENV)/has-pip
	$(INSTALL) --editable ".[$*]"
	@touch $@
