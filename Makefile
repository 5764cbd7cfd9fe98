PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready

.PHONY: install demo run test lint bench constraints

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	"$(BIN)/python" -m compileall -q lib
	touch $@

demo: $(READY)
	rm -rf .demo
	"$(BIN)/digsite" init .demo --example
	cd .demo && "$(BIN)/digsite" run && "$(BIN)/digsite" publish

run: $(READY)
	"$(BIN)/digsite" run $(ARGS)

test: $(READY)
	"$(BIN)/pytest" --numprocesses auto --dist loadscope $(ARGS)

lint: $(READY)
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache

bench: $(READY)
	"$(BIN)/python" -m benchmarks $(ARGS)

# Pin the versions that are installed now.
constraints:
	"$(BIN)/python" -m pip freeze --exclude-editable > constraints.txt
