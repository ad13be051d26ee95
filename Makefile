PYTHON ?= python3
# pip installs this first, so that its settings choose the build: with or without CUDA. TORCH= leaves torch to uv.
TORCH ?= torch==2.13.0
WORK ?= work

BIN := .venv/bin
UV := $(or $(shell command -v uv),$(BIN)/python -m uv)
# The demos need only mtkit. The rest needs the development set too, whose kenlm takes minutes to compile.
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed
SCRIPTS := bin/mtkit .ci/run $(shell find mtkit recipes tests examples -name '*.sh' -o -name '*.sbatch' 2>/dev/null)

.PHONY: demo demo-nmt venv uv lock test test-cluster test-thorough test-gpu gpu-report benchmark lint multi30k reference

demo: $(RUNNABLE)
	$(BIN)/mtkit demo --work "$(WORK)/demo"

demo-nmt: $(RUNNABLE)
	$(BIN)/mtkit demo --recipe nmt --work "$(WORK)/demo-nmt"

# DATA holds train, val and test2016, each as .en and .de, lower-cased and tokenised. ARGS goes to the recipe.
multi30k: $(RUNNABLE)
	$(if $(DATA),,$(error give the folder with the data, as in: make multi30k DATA=DIR))
	recipes/pbsmt.sh --src en --tgt de --train "$(DATA)/train" --dev "$(DATA)/val" --test "$(DATA)/test2016" \
		--tokenized --work "$(WORK)/multi30k" $(ARGS)

venv: $(INSTALLED)

# The locked releases come first. The last install adds mtkit, what its torch needs, and whatever a stale lock lacks.
$(INSTALLED): extras = --extra dev
$(RUNNABLE) $(INSTALLED): pyproject.toml uv.lock | uv
	$(if $(TORCH),$(BIN)/pip install --quiet --no-deps --no-compile '$(TORCH)')
	$(UV) export --quiet --python .venv --frozen $(extras) --no-emit-project --prune torch > .venv/locked.txt
	$(UV) pip install --quiet --python .venv --no-deps --requirement .venv/locked.txt
	$(UV) pip install --quiet --python .venv --editable . --requirement pyproject.toml $(extras)
	touch $(RUNNABLE) $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

uv: | $(BIN)/pip
	@$(UV) --version > /dev/null 2>&1 || $(BIN)/pip install --quiet uv

# Run it after a change to the dependencies. ARGS=--upgrade also moves the others to their newest releases.
lock: uv
	$(UV) lock --python .venv $(if $(TORCH),--upgrade-package '$(TORCH)') $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet

# Installs Debian's Slurm if it is missing, and runs one of its own on loopback.
test-cluster: $(INSTALLED)
	tests/cluster/with-slurm.sh $(BIN)/pytest -m cluster --quiet tests/cluster

test-thorough: $(INSTALLED)
	TORCH='$(TORCH)' $(BIN)/pytest -m thorough

# DATA holds the corpora and PEERS the other programs, as docs/benchmarks.md describes. PARTS picks some parts by name.
benchmark: $(INSTALLED)
	$(if $(DATA),,$(error give the folder with the corpora, as in: make benchmark DATA=DIR))
	$(BIN)/python recipes/benchmarks/benchmark.py --data "$(DATA)" $(if $(PEERS),--peers "$(PEERS)") $(ARGS) $(PARTS)

test-gpu: $(INSTALLED)
	$(BIN)/pytest -m gpu $$(grep -rl --include='test_*.py' mark.gpu tests)

# It needs no network and no data, and takes under ten minutes.
gpu-report: $(INSTALLED)
	$(BIN)/python recipes/benchmarks/gpu_report.py $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/shellcheck --external-sources $(SCRIPTS)

# Run it after a change to a tool's flags or to the manual.
reference: $(INSTALLED)
	$(BIN)/python -m tests.cli.reference
	$(BIN)/python -m tests.releases.interface
