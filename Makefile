PYTHON ?= python3
BIN := .venv/bin
AGENT_SERVER := 'langgraph-cli[inmem]==0.4.40' langgraph-api==0.16.7 langgraph-runtime-inmem==0.36.7 langchain-openai==1.8.11
PEERS := chainlit==2.12.0 openinference-instrumentation-langchain==0.1.90 langgraph langchain-openai

.PHONY: run test test-fast lint bench recording screenshot

run: .venv/.app
	$(BIN)/glassloop serve $(ARGS)

test: .venv/.dev .venv-agent-server/bin/langgraph
	sh .ci/system-packages
	$(BIN)/pytest -n 2 -m "not real_model" $(ARGS)
	$(BIN)/pytest -m real_model

test-fast: .venv/.dev
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv-chainlit/bin/chainlit
	sh .ci/system-packages
	$(BIN)/python -m benchmarks.peer $(ARGS)

recording: .venv/.app
	$(BIN)/python -m scripts.record

screenshot: .venv/.dev
	$(BIN)/python -m scripts.screenshot

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Glassloop needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; echo "On Debian or Ubuntu, run: sudo apt-get install python3-venv"; exit 1; }

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/.app

# These two pin other versions of our libraries, so each has an environment of its own.
.venv-agent-server/bin/langgraph:
	$(PYTHON) -m venv .venv-agent-server
	.venv-agent-server/bin/python -m pip install --quiet $(AGENT_SERVER)

# pip can search for many minutes among the versions of Chainlit's dependencies, so uv installs it.
.venv-chainlit/bin/chainlit:
	$(PYTHON) -m venv .venv-chainlit
	.venv-chainlit/bin/python -m pip install --quiet uv
	.venv-chainlit/bin/uv pip install --quiet --compile-bytecode --python .venv-chainlit $(PEERS)
