PYTHON ?= python3
BIN := .venv/bin
KERNEL_TYPES := $(shell find src -name '*.pxd')

.PHONY: demo test lint clean

demo: .venv/built
	$(BIN)/tickwire demo $(ARGS)

test: .venv/built
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/built
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv build dist src/*.egg-info
	find src -name '*.so' -delete

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/built

# A compiled module hides its source, so it is rebuilt whenever the source changes.
.venv/built: .venv/installed $(KERNEL_TYPES) $(KERNEL_TYPES:.pxd=.py)
	@if [ -n "$$(find $^ -newer $@)" ]; then $(BIN)/python setup.py --quiet build_ext --inplace; fi
	@touch $@
