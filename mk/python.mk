# make test-python   installs the package with pip, from the folder and from git's last commit,
#                    then runs its tests and examples from outside the checkout
# make lint-python   ruff on all Python, and mypy on the source

PYTHON ?= python3
VENV := $(abspath $(BUILD))/python
PYTHON_ROOT := $(CURDIR)/bindings/python

$(VENV)/requirements.txt: bindings/python/requirements.txt
	$(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	cp $< $@

.PHONY: test-python lint-python
test-python: $(VENV)/requirements.txt
	PATH="$(VENV)/bin:$$PATH" "$(PYTHON_ROOT)/tests/install.sh"

lint-python: $(VENV)/requirements.txt
	$(VENV)/bin/ruff check --no-cache
	$(VENV)/bin/ruff format --no-cache --diff
	$(VENV)/bin/mypy --cache-dir=$(VENV)/mypy
