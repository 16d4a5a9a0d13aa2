PYTHON ?= python3
TREE_SITTER ?= tree-sitter
BIN := .venv/bin
GRAMMARS := $(dir $(wildcard grammars/*/grammar.js))
BENCHMARKS ?= peers command_line constraints first_hover pass_dump server_memory loop_kernels

.PHONY: setup demo test lint bench grammars

setup: .venv/installed

.venv/installed: pyproject.toml setup.py $(shell find analysis grammars -name '*.c')
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q analysis server grammars/irlens_grammars
	touch $@

# Some examples hold faults on purpose, so status 1 (findings) is a success here.
demo: setup
	$(BIN)/irlens check examples || test $$? -eq 1
	$(BIN)/irlens show constraints examples/is_zero.llzk

test: setup
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -n auto

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Prints the tables of docs/performance.md. Takes Linux, clang-22, llvm-22 and libstb-dev, and a quiet machine.
bench: setup
	for name in $(BENCHMARKS); do \
	  PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python benchmarks/$$name.py || exit 1; \
	done

# Needed only after a change to a grammar.js; takes the tree-sitter CLI, version 0.26.7.
grammars:
	for grammar in $(GRAMMARS); do \
	  (cd $$grammar && $(TREE_SITTER) generate --js-runtime native && $(TREE_SITTER) test) || exit 1; \
	done
