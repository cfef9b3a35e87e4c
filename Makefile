# Each target does its own set-up, in .venv and build. Needs Python 3.10+ and a C++17 compiler.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake cpp python -type f -not -name '*.pyc')
CPP := $(shell find cpp tests examples bench -name '*.[hc]pp' -o -name '*.inl')

.PHONY: demo test docs lint format test-cpp bench scores

demo: .venv/nnclust .venv/group-demo
	$(BIN)/python examples/demo.py

test: .venv/nnclust .venv/extras .venv/group-test .venv/bertopic
	$(BIN)/pytest

docs: .venv/nnclust .venv/extras .venv/group-docs
	$(BIN)/python docs/build_api.py build/docs

lint: .venv/nnclust .venv/extras .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/mypy
	ls cpp/bindings/*.cpp tests/cpp/*.cpp examples/cpp/*.cpp | xargs -P 2 -I {} $(BIN)/clang-tidy --quiet {} -- \
	  -std=c++17 -Icpp/include -isystem $$($(BIN)/python -c "import nnclust; print(nnclust.get_include())") \
	  $$($(BIN)/python -m pybind11 --includes | sed 's/-I/-isystem /g')

format: .venv/group-lint
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

test-cpp: .venv/group-cpp
	bash tests/cpp/matrix.sh

bench: .venv/nnclust .venv/extras .venv/group-test .venv/peers
	$(BIN)/pytest bench --benchmark-columns=min,median --benchmark-sort=min
	RSCRIPTS="$(CURDIR)/build/r/bin/Rscript Rscript" $(BIN)/python bench/compare.py $(ONLY)

scores: .venv/nnclust .venv/extras .venv/group-test .venv/peers
	$(BIN)/python bench/scores.py $(if $(SUITE),--suite $(SUITE)) $(if $(WIDE),--wide $(WIDE))

.venv/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

.venv/nnclust: .venv/pip $(SOURCES)
	$(BIN)/pip install --quiet .
	touch $@

# Not `.[all]`, which would build the package a second time.
.venv/extras: pyproject.toml | .venv/nnclust
	$(BIN)/pip install --quiet 'nnclust[all,metis]'
	touch $@

# Without its dependencies, which would bring torch; the test group has those that it needs.
.venv/bertopic: .venv/pip
	$(BIN)/pip install --quiet --no-deps 'bertopic>=0.17'
	touch $@

.venv/group-%: .venv/pip pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@

# Peers are optional: one that will not install is left out of the tables.
.venv/peers: .venv/pip bench/peers.txt
	-xargs -n 1 $(BIN)/pip install --quiet < bench/peers.txt
	-micromamba create --yes --quiet --prefix $(CURDIR)/build/r --override-channels --channel conda-forge r-dbscan
	touch $@
