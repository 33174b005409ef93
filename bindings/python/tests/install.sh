#!/bin/sh
# Installs the package both ways into the Python on PATH, and uses it from another folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../../.." && pwd)
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
cd "$elsewhere"
export CUDA="${CUDA:-0}" PYTHONDONTWRITEBYTECODE=1 OMP_WAIT_POLICY=passive

install_and_run_examples() {
  echo "pip install $1"
  pip install --quiet --disable-pip-version-check --no-cache-dir --force-reinstall --no-deps "$1"
  colorsched verify "$root/datasets/springs.ws" >/dev/null
  for example in "$here"/../examples/*.py; do python "$example"; done
}

if [ -e "$root/.git" ]; then
  install_and_run_examples "git+file://$root"
else
  echo "skipped: pip install git+file://, since this is no git checkout"
fi
install_and_run_examples "$root"
pytest -q "$here"
