# Triton's Python backend runs on Python 3.10 to 3.12.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint loadtest setup

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/python -m zhengzi_server.demo

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(BIN)/pytest

loadtest: setup
	$(BIN)/python -m zhengzi_loadtests.load
