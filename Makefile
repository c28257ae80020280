PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint reference bench bench-matches clean kernels
.NOTPARALLEL:

demo test:
	@$(PYTHON) run.py $@ $(ARGS)

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/with-dev kernels
	$(BIN)/python docs/reference/build.py

bench: .venv/with-bench .venv/pyenet kernels benchmarks/tick/colyseus/node_modules
	$(BIN)/python -m benchmarks $(ARGS)

bench-matches: .venv/with-bench kernels benchmarks/matches/colyseus/node_modules
	$(BIN)/python -m benchmarks.matches $(ARGS)

clean:
	rm -rf .venv build dist src/*.egg-info
	find src -name '*.so' -delete

.venv/with-%: pyproject.toml
	@$(PYTHON) run.py install $*

kernels:
	@$(PYTHON) run.py build

# Not in the extra, because it requires an old Cython, which it does not use once built and which cannot build the kernels.
.venv/pyenet: | .venv/with-bench
	@$(BIN)/pip install --quiet --disable-pip-version-check --no-deps pyenet
	@touch $@

benchmarks/%/colyseus/node_modules: benchmarks/%/colyseus/package-lock.json
	cd $(@D) && npm ci --no-audit --no-fund
	@touch $@
