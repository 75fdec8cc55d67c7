# Each target sets up what it needs in .venv. PYTHON=/path/to/python chooses the interpreter.

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11 python
BUF ?= buf
PYTEST := $(BIN)/python -m pytest --dist loadgroup --durations=15
# With no cache, since each system's would take the place of the last.
MYPY_FOR := $(BIN)/mypy --cache-dir /dev/null --follow-imports silent --platform
PYTHON_BOTS := $(sort $(dir $(wildcard sample_bots/*/*.py)))

# Without bytecode on disk, every worker and every bot would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-all lint proto baseline

demo: .venv/installed
	@$(BIN)/upcard league

test: .venv/installed-test .venv/peer
	$(PYTEST) -n 2 -m "not slow"

# Many of these wait out a limit, so more run at once than there need be cores.
test-slow: .venv/installed-test .venv/peer
	$(PYTEST) -n 3 --no-loadscope-reorder -m slow

test-all: test test-slow

lint: .venv/installed-lint .venv/peer
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks sample_games/*.py sample_games/blotto/*.py
	@# One run a bot, because they all have a module called bot.
	for bot in $(PYTHON_BOTS); do $(BIN)/mypy $$bot || exit 1; done
	@# Left out: the modules that never run on that system.
	$(MYPY_FOR) darwin --exclude 'bots/(sandbox/|process/linux)'
	$(MYPY_FOR) win32 --exclude 'bots/(sandbox/|process/(linux|macos|posix))'
	$(BIN)/lint-imports
	@command -v $(BUF) >/dev/null || { \
		echo "buf is missing. Install it: https://buf.build/docs/cli/installation/" >&2; exit 1; }
	$(BUF) lint proto
	$(BUF) format --diff --exit-code proto
	$(BUF) breaking proto --against proto/baseline.binpb
	proto/generate.sh --check

proto:
	proto/generate.sh

# Run at each release, so that what it added cannot be taken away either.
baseline:
	$(BUF) build proto --exclude-source-info --output proto/baseline.binpb

# The target is pip, not python, which a failed `python -m venv` leaves behind.
$(BIN)/pip:
	@for python in $(PYTHON); do \
		if "$$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then \
			"$$python" -m venv .venv && exit 0; \
			echo "Could not create .venv. On Debian or Ubuntu, install python3-venv." >&2; \
			exit 1; \
		fi; \
	done; \
	echo "Upcard needs Python 3.11 or later, and none of these is: $(PYTHON)." >&2; \
	echo "Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.11" >&2; \
	exit 1

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Upcard in .venv ..." >&2
	@$(PIP) --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	@echo "Installing Upcard and its $* tools in .venv ..." >&2
	@$(PIP) --editable '.[$*]'
	@touch $@ .venv/installed

# Another engine, for tests and benchmarks to compare with. The parts used need none of its pins.
.venv/peer: | $(BIN)/pip
	@$(PIP) --no-deps schnapsen==0.0.5
	@touch $@
