#!/bin/sh
# Installs the package both ways into the Python on PATH, and uses it from another folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../../.." && pwd)
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
cd "$elsewhere"
# Bytecode stays out of the checkout, but is kept: PyTorch is slow to import without it.
export CUDA="${CUDA:-0}" PYTHONPYCACHEPREFIX="$elsewhere/bytecode" OMP_WAIT_POLICY=passive

install_and_try() {
  echo "pip install $1"
  pip install --quiet --disable-pip-version-check --no-cache-dir --force-reinstall --no-deps "$1"
  colorsched verify "$root/datasets/springs.ws" >/dev/null
  python "$here/../examples/meshio_mesh.py"
}

if [ -e "$root/.git" ]; then
  install_and_try "git+file://$root"
else
  echo "skipped: pip install git+file://, since this is no git checkout"
fi
install_and_try "$root"
for example in "$here"/../examples/*.py; do python "$example"; done
pytest -q "$here"
