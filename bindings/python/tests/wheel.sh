#!/bin/sh
# Installs the wheel $1 in a new environment that cannot find the libraries it bundles, and uses it.
# $2 is the command before its repair. `make test-wheel` runs this in a mount namespace of its own.
set -eu
wheel=$1 unrepaired=$2
here=$(cd "$(dirname "$0")" && pwd)
mesh=$here/../../../datasets/holes-small.msh
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
cd "$elsewhere"
unset LD_LIBRARY_PATH PYTHONPATH
export PYTHONDONTWRITEBYTECODE=1 OMP_WAIT_POLICY=passive

fail() {
  echo "wheel.sh: $*" >&2
  exit 1
}

if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt")" ]; then
  fail "this would hide libraries from other programs; run it by make test-wheel"
fi
"$unrepaired" --version >/dev/null
for library in $(ldd "$unrepaired" | awk '/lib(metis|jansson|gomp|lz4|b64)/ { print $3 }'); do
  mount --bind /dev/null "$library"
done
for name in libmetis.so.5 libjansson.so.4 libgomp.so.1 liblz4.so.1 libb64.so.0d; do
  [ "$name $METIS" != "libmetis.so.5 0" ] || continue
  if python -c "import ctypes; ctypes.CDLL('$name')" 2>/dev/null; then fail "$name still loads"; fi
  echo "hidden: $name"
done
if "$unrepaired" --version 2>/dev/null; then fail "the unrepaired command still runs"; fi

python -m venv --without-pip new
pip --python new/bin/python install --quiet --disable-pip-version-check --no-compile "$wheel"
grep -q '^License-Expression: MIT AND .*GPL-3.0' new/lib/*/site-packages/colorsched-*/METADATA ||
  fail "the metadata does not name the bundled licences"
method=$([ "$METIS" = 0 ] && echo grow || echo metis)
new/bin/colorsched verify "$mesh" --method "$method" --json >verified.json
new/bin/python "$here/wheel_job.py" "$mesh" "$method"

# PyTorch, if it is there, lies beside pytest.
packages=$(new/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
PYTHONPATH=$packages pytest -q "$here/test_openmp.py"
echo "ok: $(basename "$wheel")"
