PYTHON ?= python3
BIN := .venv/bin
KERNEL_TYPES := $(shell find src -name '*.pxd')

.PHONY: demo test lint reference bench bench-matches clean
.NOTPARALLEL:

demo: .venv/with-demo $(if $(filter racing,$(ARGS)),.venv/with-physics) .venv/built
	$(BIN)/tickwire demo $(ARGS)

test: .venv/with-dev .venv/built
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/with-dev .venv/built
	$(BIN)/python docs/reference/build.py

bench: .venv/with-bench .venv/pyenet .venv/built benchmarks/tick/colyseus/node_modules
	$(BIN)/python -m benchmarks.tick $(ARGS)

bench-matches: .venv/with-bench .venv/built benchmarks/matches/colyseus/node_modules
	$(BIN)/python -m benchmarks.matches $(ARGS)

clean:
	rm -rf .venv build dist src/*.egg-info
	find src -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installs one extra. CC=false leaves the kernels to the next rule, which keeps its objects; pip would discard them.
.venv/with-%: pyproject.toml | $(BIN)/pip
	@echo "installing tickwire[$*] into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check 'setuptools>=77' 'Cython>=3.1'
	@CC=false $(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

# A compiled module hides its source, so it is rebuilt whenever the source changes.
.venv/built: setup.py $(KERNEL_TYPES) $(KERNEL_TYPES:.pxd=.py)
	@echo "compiling the kernels, which takes a minute or two the first time"
	@$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

# Not in the extra, because it requires an old Cython, which it does not use once built and which cannot build the kernels.
.venv/pyenet: | $(BIN)/pip
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-deps pyenet
	@touch $@

benchmarks/%/colyseus/node_modules: benchmarks/%/colyseus/package-lock.json
	cd $(@D) && npm ci --no-audit --no-fund
	@touch $@
