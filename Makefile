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

demo-nmt: $(INSTALLED)
	$(BIN)/mtkit demo --recipe nmt --work "$(WORK)/demo-nmt"

# DATA holds train, val and test2016, each as .en and .de, lower-cased and tokenised. ARGS goes to the recipe.
multi30k: $(INSTALLED)
	$(if $(DATA),,$(error give the folder with the data, as in: make multi30k DATA=DIR))
	recipes/pbsmt.sh --src en --tgt de --train "$(DATA)/train" --dev "$(DATA)/val" --test "$(DATA)/test2016" \
		--tokenized --work "$(WORK)/multi30k" $(ARGS)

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
