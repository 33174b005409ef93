# Sourced by the command's tests, which then run in an empty folder.
set -u
root=$PWD
data=$root/datasets
build=$(cd "${BUILD:-build}" && pwd)
PATH=$build:$build/tests:$PATH
export OMP_WAIT_POLICY=passive # idle threads would spin for seconds on a busy machine
work=$(mktemp -d)
failures=0
metis=$([ "${METIS:-1}" = 0 ] || echo metis) # the method, if this build has it
trap 'code=$?; rm -rf "$work"; exit $((code || failures))' EXIT
cd "$work" || exit 1

fail() {
  printf 'FAIL: %s\n  after: %s\n' "$1" "$last"
  head -n 20 stdout stderr
  failures=$((failures + 1))
}

# exits STATUS COMMAND...: leaves the output in the files `stdout` and `stderr`.
exits() {
  wanted=$1
  shift
  last=$*
  "$@" >stdout 2>stderr
  got=$?
  [ "$got" = "$wanted" ] || fail "exit status $got, not $wanted"
}

ok() { exits 0 colorsched "$@"; }

# has FILE TEXT...
has() {
  file=$1
  shift
  for text; do grep -aqF -- "$text" "$file" || fail "$file lacks: $text"; done
}

# refused TEXT ARGUMENT...: exit status 2, that message and no result.
refused() {
  message=$1
  shift
  exits 2 colorsched "$@"
  has stderr "$message"
  [ ! -s stdout ] || fail "a refusal printed a result"
}

# holds FILE LINE...
holds() {
  file=$1
  shift
  printf '%s\n' "$@" | cmp -s - "$file" || fail "$file is not: $*"
}

same() { [ "$1" = "$2" ] || fail "'$1' is not '$2'"; }

# The first value of a key in the JSON on stdout.
key() { grep -o "\"$1\": [^,}]*" stdout | head -n 1 | cut -d ' ' -f 2-; }
