PYTHON ?= python3
# Installed first, so that a test run never depends on which build a range resolves to. TORCH= leaves the choice to pip.
TORCH ?= torch==2.13.0
WORK ?= work

BIN := .venv/bin
INSTALLED := .venv/installed
SCRIPTS := bin/mtkit .ci/run $(shell find recipes tests examples -name '*.sh' -o -name '*.sbatch' 2>/dev/null)

.PHONY: demo demo-nmt venv test test-gpu lint multi30k

demo: $(INSTALLED)
	$(BIN)/mtkit demo --work "$(WORK)/demo"

venv: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(if $(TORCH),$(BIN)/pip install --quiet '$(TORCH)')
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet

test-gpu: $(INSTALLED)
	$(BIN)/pytest -m gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/shellcheck --external-sources $(SCRIPTS)
