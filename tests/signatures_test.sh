#!/bin/sh
# Element code of a wrong form must get one error, which names the right form.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
failed=0
words='must have the form'

# Takes the source's name, its header, the call and then the compiler.
refused() {
  printf '#include <%s>\nvoid f(colorsched_runner *r, double *y) { colorsched::%s; }\n' "$2" "$3" \
    >"$folder/$1"
  source=$1 call=$3
  shift 3
  LC_ALL=C "$@" -std=c++17 -Iinclude -c -o "$folder/out.o" "$folder/$source" >"$folder/log" 2>&1
  if [ "$(grep -c 'error:' "$folder/log")" != 1 ] || ! grep -q "$words" "$folder/log"; then
    echo "not one readable error for $call:"
    head -n 20 "$folder/log"
    failed=1
  fi
}

for call in \
  'accumulate(r, y, [](int, auto &add) { add(0, 1.0); })' \
  'accumulate(r, y, [](int, colorsched::adder<double, 4> &) mutable {})' \
  'accumulate(r, y, [](int, colorsched::rows<double, 4> &) {})' \
  'apply(r, y, [](int) { return 1.0; }, [](int, colorsched::adder<double, 4> &) {})' \
  'update(r, y, [](int) {})' \
  'assemble(r, 7)' \
  'assemble((colorsched_matrix *)r, y, [](int, colorsched::adder<double, 4> &) {})'; do
  refused wrong.cpp colorsched.hpp "cpu::$call" "${CXX:-c++}"
done

for call in \
  'plan().accumulate(y, [](int, auto &add) { add(0, 1.0); })' \
  'matrix().assemble(y, [](int, colorsched::adder<double, 4> &) {})'; do
  refused wrong.cpp colorsched.hpp "$call" "${CXX:-c++}"
done
words='the output is const'
refused wrong.cpp colorsched.hpp 'plan().scatter(y, (const double *)y)' "${CXX:-c++}"
words='must have the form'

if [ "${CUDA:-0}" = 1 ]; then
  for call in \
    'accumulate(r, y, [] __device__(int, auto &add) { add(0, 1.0); })' \
    'plan().accumulate(y, [] __device__(int, auto &add) { add(0, 1.0); })' \
    'assemble(r, [] __host__ __device__(int) {})'; do
    refused wrong.cu colorsched.cuh "$call" "$NVCC" --extended-lambda -arch=sm_80
  done
fi
exit $failed
