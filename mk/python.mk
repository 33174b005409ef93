# make test-python   installs the package with pip, from the folder and from git's last commit,
#                    then runs its tests and examples from outside the checkout
# make lint-python   ruff on all Python, and mypy on the source
# make wheel         a self-contained manylinux wheel of this build, in $(BUILD)/wheel
# make test-wheel    installs and uses it where the libraries that it bundles are hidden; this needs
#                    root, or user namespaces
#
# The wheel bundles METIS, Jansson, LZ4, liblzma, libb64, GCC's OpenMP and, if the build has it, the
# CUDA runtime. manylinux leaves zlib and expat to the system. Its name has the oldest glibc that it
# runs on: 2.34 if built on Debian 12. Its OpenMP has a name of its own, so it loads before or after
# PyTorch's, also under OMP_PROC_BIND.
#
# The licences are in the package's folder `licenses`. OpenMP is under the GPL with GCC's runtime
# exception, and parts of METIS are under the LGPL. CUDA_EULA=file names the CUDA toolkit's licence.

PYTHON ?= python3
VENV := $(abspath $(BUILD))/python
PYTHON_ROOT := $(CURDIR)/bindings/python
WHEEL_FOLDER := $(abspath $(BUILD))/wheel
WHEEL_PARTS := $(abspath $(BUILD))/wheel-parts

# The CUDA runtime is linked in, and each way of installing it keeps its licence elsewhere.
CUDA_EULA ?= $(firstword $(wildcard $(CUDA_HOME)/EULA.txt \
  $(CUDA_HOME)/dist-info/nvidia_cuda_runtime-*/licenses/License.txt \
  /usr/share/doc/cuda-cudart-*/copyright /usr/share/doc/nvidia-cuda-dev/copyright))

$(VENV)/requirements.txt: bindings/python/requirements.txt
	$(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	cp $< $@

$(VENV)/requirements-torch.txt: bindings/python/requirements-torch.txt $(VENV)/requirements.txt
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	cp $< $@

.PHONY: test-python lint-python wheel test-wheel
test-python: $(VENV)/requirements-torch.txt
	PATH="$(VENV)/bin:$$PATH" "$(PYTHON_ROOT)/tests/install.sh"

lint-python: $(VENV)/requirements-torch.txt
	$(VENV)/bin/ruff check --no-cache
	$(VENV)/bin/ruff format --no-cache --diff
	$(VENV)/bin/mypy --cache-dir=$(VENV)/mypy

wheel: $(SHARED_LIB) $(FILES_SHARED_LIB) $(CLI) $(VENV)/requirements.txt
	rm -rf $(WHEEL_FOLDER) $(WHEEL_PARTS)
	mkdir -p $(WHEEL_PARTS)
	strip -o $(WHEEL_PARTS)/libcolorsched.so $(SHARED_LIB)
	strip -o $(WHEEL_PARTS)/libcolorsched_files.so $(FILES_SHARED_LIB)
	strip -o $(WHEEL_PARTS)/colorsched $(CLI)
	CUDA=$(CUDA) METIS=$(METIS) CUDA_HOME="$(CUDA_HOME)" CUDA_EULA="$(CUDA_EULA)" \
	  bindings/python/collect_licenses.sh $(WHEEL_PARTS)/licenses
	COLORSCHED_WHEEL_PARTS=$(WHEEL_PARTS) $(VENV)/bin/hatchling build -t wheel -d $(WHEEL_PARTS)
	PATH="$(VENV)/bin:$$PATH" auditwheel repair -w $(WHEEL_FOLDER) $(WHEEL_PARTS)/*.whl

test-wheel: wheel
	PATH="$(VENV)/bin:$$PATH" CUDA=$(CUDA) METIS=$(METIS) unshare --map-root-user --mount \
	  "$(PYTHON_ROOT)/tests/wheel.sh" $(WHEEL_FOLDER)/*.whl $(WHEEL_PARTS)/colorsched
