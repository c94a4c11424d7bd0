PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv),$(BIN)/uv)
AGENT_SERVER := 'langgraph-cli[inmem]==0.4.40' langgraph-api==0.16.7 langgraph-runtime-inmem==0.36.7 langchain-openai==1.8.11
PEERS := chainlit==2.12.0 openinference-instrumentation-langchain==0.1.90 langgraph langchain-openai

# An old LangGraph comes with every library as it was on that day.
LANGGRAPH_1.0 := --exclude-newer 2025-10-19 langgraph==1.0.0 langchain==1.0.0 langchain-anthropic langchain-ollama google-genai aiohttp
LANGGRAPH_0.6 := --exclude-newer 2025-10-10 langgraph==0.6.10
# The recorder's own tests run in the old environment, which has none of what tests/conftest.py needs.
RECORDER_TESTS := -m pytest -o addopts=--import-mode=importlib --confcutdir tests/record --hypothesis-profile ci -m "not slow" \
	$(addprefix tests/record/test_,any_graph.py fail_safe.py hooks.py private_api.py)
# The others run here, and start their graphs in the active environment. The Gemini model of that day speaks only gRPC.
GRAPH_TESTS := $(BIN)/pytest -m "not newest_libraries and not hypothesis" -k "not remote and not gemini" tests/watching/test_odd_graphs.py

.PHONY: run test test-fast test-old-langgraph lint bench recording screenshot shapes pins

run: .venv/.app
	$(BIN)/glassloop serve $(ARGS)

test: .venv/.dev .venv-agent-server/bin/langgraph
	sh .ci/system-packages
	$(BIN)/pytest -n 2 -m "not real_model" $(ARGS)
	$(BIN)/pytest -m real_model

test-fast: .venv/.dev
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

test-old-langgraph: .venv/.dev .venv-langgraph-1.0/bin/pytest .venv-langgraph-0.6/bin/pytest
	.venv-langgraph-1.0/bin/python $(RECORDER_TESTS) $(addprefix tests/record/test_,recorder.py model_calls.py)
	VIRTUAL_ENV=$(CURDIR)/.venv-langgraph-1.0 $(GRAPH_TESTS) -n 2 \
		$(addprefix tests/user_graphs/test_,graphs.py steering.py worker.py) tests/replay/test_any_graph.py
	.venv-langgraph-0.6/bin/python $(RECORDER_TESTS)
	VIRTUAL_ENV=$(CURDIR)/.venv-langgraph-0.6 $(GRAPH_TESTS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv-chainlit/bin/chainlit
	sh .ci/system-packages
	$(BIN)/python -m benchmarks.peer $(ARGS)

shapes: .venv/.app
	$(BIN)/python -m scripts.shapes

recording: .venv/.app
	$(BIN)/python -m scripts.record

screenshot: .venv/.dev
	$(BIN)/python -m scripts.screenshot

# Pins the versions to install, for every platform. `make pins ARGS=--upgrade` takes the newest; then run `make test`.
pins: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header $(ARGS) \
		pyproject.toml --extra dev --output-file tests/requirements.txt
	{ echo "-e ."; $(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header \
		pyproject.toml --constraints tests/requirements.txt; } > requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Glassloop needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; echo "On Debian or Ubuntu, run: sudo apt-get install python3-venv"; exit 1; }

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install uv

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python $(UV)
	$(UV) pip install --python .venv --requirements requirements.txt
	touch $@

.venv/.dev: pyproject.toml tests/requirements.txt | $(BIN)/python $(UV)
	$(UV) pip install --python .venv --editable . --requirements tests/requirements.txt
	touch $@ .venv/.app

# These pin other versions of our libraries, so each has an environment of its own.
.venv-agent-server/bin/langgraph: | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-agent-server
	$(UV) pip install --quiet --python .venv-agent-server $(AGENT_SERVER)

.venv-chainlit/bin/chainlit: | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-chainlit
	$(UV) pip install --quiet --compile-bytecode --python .venv-chainlit $(PEERS)

.venv-langgraph-%/bin/pytest: | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-langgraph-$*
	$(UV) pip install --quiet --python .venv-langgraph-$* $(LANGGRAPH_$*) langchain-openai pytest hypothesis pandas
