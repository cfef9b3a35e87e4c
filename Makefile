# Each target does its own set-up, in .venv and build. Needs Python 3.14+ and a C++17 compiler.
# The version in .python-version is preferred. pyenv insists on it, except from another folder.
WHERE := -c 'import sys; print(sys.executable)'
PYTHON ?= $(shell python$$(cat .python-version) $(WHERE) 2> /dev/null || (cd / && python3 $(WHERE)))
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CHECK := $(abspath $(VENV))/check
export PATH := $(BIN):$(PATH)

SOURCES := pyproject.toml CMakeLists.txt $(shell find cmake cpp python -type f -not -name '*.pyc')
CPP := $(shell find cpp tests examples bench -name '*.[hc]pp' -o -name '*.inl')

.PHONY: demo wheel test check docs style lint format test-cpp bench scores

demo: $(VENV)/nnclust $(VENV)/extras
	$(BIN)/python examples/demo.py

wheel: $(VENV)/group-wheel
	bash tests/packaging/wheel.sh

test: $(VENV)/nnclust $(VENV)/extras $(VENV)/group-test $(VENV)/bertopic
	$(BIN)/pytest --numprocesses auto $(TESTS)

# Its own build is lightly optimised, and is kept, so that only a change to the C++ repeats it.
check: style $(VENV)/group-test $(VENV)/group-build
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --upgrade --target $(CHECK)/site \
	  -C build-dir=$(CHECK)/cmake -C cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O1 .
	PYTHONPATH=$(CHECK)/site $(BIN)/pytest --numprocesses auto -m 'not slow' --cases 2

docs: $(VENV)/nnclust $(VENV)/extras $(VENV)/group-docs
	$(BIN)/python docs/build_api.py build/docs

style: $(VENV)/extras $(VENV)/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	$(BIN)/mypy

build/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --override-channels --channel conda-forge actionlint

lint: style $(VENV)/nnclust build/actionlint
	build/actionlint/bin/actionlint
	ls cpp/bindings/*.cpp tests/cpp/*.cpp examples/cpp/*.cpp | xargs -P 2 -I {} $(BIN)/clang-tidy --quiet {} -- \
	  -std=c++17 -Icpp/include -isystem $$($(BIN)/python -c "import nnclust; print(nnclust.get_include())") \
	  $$($(BIN)/python -m pybind11 --includes | sed 's/-I/-isystem /g')

format: $(VENV)/group-lint
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

test-cpp: $(VENV)/group-cpp
	bash tests/cpp/matrix.sh

bench: $(VENV)/nnclust $(VENV)/extras $(VENV)/group-test $(VENV)/peers
	$(BIN)/pytest bench --benchmark-columns=min,median --benchmark-sort=min
	RSCRIPTS="$(CURDIR)/build/r/bin/Rscript Rscript" $(BIN)/python bench/compare.py $(ONLY)
	$(BIN)/python bench/table_scores.py --time
	$(BIN)/python bench/seeing.py
	$(BIN)/python bench/models.py

scores: $(VENV)/nnclust $(VENV)/extras $(VENV)/group-test $(VENV)/peers
	$(BIN)/python bench/scores.py $(if $(SUITE),--suite $(SUITE)) $(if $(WIDE),--wide $(WIDE))
	$(BIN)/python bench/stability.py $(if $(WIDE),--wide $(WIDE))
	$(if $(WIDE),$(BIN)/python bench/models.py --wide $(WIDE))
	$(BIN)/python bench/table_scores.py $(if $(TABLES),--tables $(TABLES)) $(if $(SUITE),--suite $(SUITE)) $(if $(WIDE),--wide $(WIDE))

$(VENV)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet 'pip>=26.3.1'
	touch $@

$(VENV)/nnclust: $(VENV)/pip $(SOURCES)
	$(BIN)/pip install --quiet .
	touch $@

$(VENV)/extras: $(VENV)/pip pyproject.toml
	$(BIN)/pip install --quiet --only-deps '.[all,metis]'
	touch $@

# Without its dependencies, which would bring torch; the test group has those that it needs.
$(VENV)/bertopic: $(VENV)/pip
	$(BIN)/pip install --quiet --no-deps 'bertopic>=0.17.4'
	touch $@

$(VENV)/group-%: $(VENV)/pip pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@

# Peers are optional: one that will not install is left out of the tables.
$(VENV)/peers: $(VENV)/pip bench/peers.txt
	-xargs -n 1 $(BIN)/pip install --quiet < bench/peers.txt
	-micromamba create --yes --quiet --prefix $(CURDIR)/build/r --override-channels --channel conda-forge r-dbscan
	touch $@
