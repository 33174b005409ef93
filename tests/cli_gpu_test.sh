#!/bin/sh
# `plan --device cuda` gives the files of `--device cpu`. Exits with 77 if there is no GPU.
"${BUILD:-build}/colorsched" run datasets/springs.ws --device cuda >/dev/null
if [ $? = 3 ]; then exit 77; fi
. tests/cli/common.sh

: >empty.ws
awk 'BEGIN { for (i = 0; i < 9000; i++) print (i % 3 ? "" : 7 * i), i, i + 1 }' >mixed.ws
cp "$data/holes-small.msh" mesh.msh
for input in mesh.msh mixed.ws 'mixed.ws --granule 4' empty.ws; do
  for method in quick 'quick --tile-entries 64' quick-flat; do
    for device in cpu cuda; do
      ok plan $input --method $method --device $device -o $device.plan -o $device.csv
    done
    exits 0 cmp cpu.plan cuda.plan
    exits 0 cmp cpu.csv cuda.csv
  done
  ok verify $input --method quick --device cuda
  has stdout 'cuda  order-free ok'
done
