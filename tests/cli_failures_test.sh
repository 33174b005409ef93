#!/bin/sh
# Verifications that must fail, refusals, and a machine that lets us down.
. tests/cli/common.sh

printf '10 20\n20 30\n30 40\n' >path.ws
printf '10 20\n20 30\n30 10\n' >other.ws

# verify passes, and names what it skipped.
for method in grow greedy $metis ordered quick quick-flat; do
  ok plan "$data/holes-small.msh" --method $method -o mesh.plan -o mesh.csv
  ok verify "$data/holes-small.msh" --plan mesh.plan --threads 2
  ok verify "$data/holes-small.msh" --plan mesh.csv --engine colors --threads 2
  has stdout 'gather     skipped' verified
done
ok verify "$data/centers.csv" --grid 64x48 --radius 3 --periodic=x --type f32 --op max --width 2
has stdout 'cpu   exclusive  ok'
for engine in auto colors tiles gather atomic; do
  ok verify path.ws --engine $engine --op min --device cpu
  has stdout 'cpu   exclusive  ok'
done
exits 0 env CUDA_VISIBLE_DEVICES= colorsched verify path.ws --method greedy --repeats 7 --json
has stdout '"ok": true' 'in 7 runs' '"check": "tiles", "result": "skipped"' \
  '"device": "cuda", "check": "device", "result": "skipped"'

[ -n "$metis" ] || for command in plan run verify bench; do
  refused 'built without METIS' $command path.ws --method metis
done

# A bad coloring
printf 'element,color\n0,0\n1,1\n2,1\n' >bad.csv
exits 1 colorsched verify path.ws --plan bad.csv --json
has stderr 'bad.csv: conflict: elements' 'row 30'
same "$(key ok) $(key failure) $(key row)" 'false "conflict" "30"'
same $(($(key element) + $(key other_element))) 3
refused conflict run path.ws --plan bad.csv
printf 'element,color\n0,0\n1,1\n2,0\n' >good.csv
ok verify path.ws --plan good.csv
exits 1 colorsched verify path.ws --plan good.csv --granule 16
has stderr granule

# A stale or damaged plan
ok plan path.ws -o path.plan
exits 1 colorsched verify other.ws --plan path.plan
has stdout 'FAILED: stale'
refused path.plan run other.ws --plan path.plan
exits 1 colorsched verify path.ws --plan path.plan --granule 16
head -c 40 path.plan >cut.plan
exits 1 colorsched verify path.ws --plan cut.plan
has stdout 'FAILED: damaged'
refused cut.plan run path.ws --plan cut.plan
refused missing.plan verify path.ws --plan missing.plan

# Under any name, a table is no damaged plan and a plan is no bad table.
cp good.csv colors.dat
cp path.plan saved
ok verify path.ws --plan colors.dat
ok verify path.ws --plan saved
exits 0 sh -c 'cat good.csv | colorsched verify path.ws --plan /dev/stdin'
refused 'saved plan' verify path.ws --plan - <path.plan

# A broken engine
for fault in lost doubled misrouted; do
  exits 1 env FAULT=$fault colorsched-faulty verify path.ws --device cpu --json
  has stderr "$fault an update" 'element 0' 'the file calls that row 10'
  same "$(key failure)" '"mismatch"'
done
exits 1 env FAULT=exclusive colorsched-faulty verify path.ws --device cpu
has stdout 'exclusive  failed'
exits 1 env FAULT=lost colorsched-faulty bench path.ws --device cpu
has stderr 'lost an update'

# Usage. None of these gets as far as reading its input.
refused usage
refused 'no command' color path.ws
refused 'needs a FILE' info
refused 'one FILE' info a.ws b.ws
refused 'unknown option --colour' plan a.ws --colour
refused 'needs a value' plan a.ws --method
refused 'takes no value' plan a.ws --balance=1
refused 'greedy, grow' plan a.ws --method imported
refused 'from 0 to 3' plan a.ws --effort 4
refused 'whole number' run a.ws --threads 2x
refused 'does not take --method' info a.ws --method grow
refused 'does not take --output' verify a.ws -o a.csv
refused 'a finished one' run a.ws --plan path.plan --effort 1
refused 'no choice' plan a.ws --method ordered --balance
refused 'quick leaves no choice' run a.ws --method quick --effort 1
refused 'makes no tiles' plan a.ws --tile-entries 64
refused 'quick-flat makes no tiles' plan a.ws --method quick-flat --tile-entries 64
refused 'greedy plans on the CPU' plan a.ws --device cuda
refused 'which the CPU plans' plan a.ws --device cuda --grid 4x4 --radius 1
refused 'never tiled' run a.ws --tile-entries 64 --grid 4x4 --radius 1
for method in metis quick quick-flat; do
  refused "$method does not apply to patches" run a.ws --method $method --grid 4x4 --radius 1
done
refused '--format does not apply' info a.ws --format ws --grid 4x4 --radius 1
refused 'runs once' verify a.ws --engine atomic --repeats 9
refused "twice, as 'x' and as 'y'" info a.ws --grid 4x4 --radius 1 --periodic=x --periodic=y
refused 'both --grid and --radius' info a.ws --grid 4x4
refused '1 to 3 sizes' info a.ws --grid 4x0 --radius 1
refused 'more than 2^31' info a.ws --grid 1000000x1000000 --radius 1
refused "out of 'xy'" info a.ws --grid 4x4 --radius 1 --periodic=z
refused 'standard input' run - --values -
refused 'standard output' plan a.ws --json -o -
refused 'unknown extension' run a.ws -o sums.svg
refused 'needs -o and a .npy' run a.ws --all-rows
refused 'highest or all' info a.ws --cells some
printf '# dofs\n0 1 2\n2 -1 3\n' >flipped.ws
ok info flipped.ws
ok verify path.ws --strict
refused 'flipped.ws:3: element 1 lists -1 or a missing value at corner 1' run flipped.ws --strict
printf '1 1\n0 2\n' >edge.txt
for command in info plan run verify bench 'graph -o edge.mtx'; do
  refused 'edge.txt: box 1 lies at 0 on axis 0' $command edge.txt --grid 4x4 --radius 1 --strict
done
ok run edge.txt --grid 4x4 --radius 1 --strict --periodic=x
refused 'cannot keep the order' run path.ws --method ordered --engine atomic
ok run path.ws --method ordered --engine atomic --type i64
refused 'needs -o' graph a.ws
refused 'its folder' plan a.ws -o nowhere/plan.csv
refused 'is a folder' plan a.ws -o .

# Bad input
refused missing.ws info missing.ws
printf '1 2\n3 x4\n' >typo.ws
refused typo.ws:2: plan typo.ws
printf '1 2\n3\n5 6\n' >short.txt
refused short.txt:2: run path.ws --values short.txt
refused 'no coordinates' plan path.ws -o path.vtk
exits 2 colorsched verify path.ws --method greedy --engine tiles
gzip <"$data/plate.msh" | head -c 9000 >cut.msh.gz
refused cut.msh.gz info cut.msh.gz

cp path.ws input.csv
ln -s input.csv link.csv
refused overwrite plan input.csv -o link.csv
refused overwrite plan - -o input.csv <input.csv
refused overwrite run path.ws --plan good.csv -o good.csv
same "$(cat input.csv)" "$(cat path.ws)"
mkdir deck
echo '*INCLUDE,INPUT=mesh.inp' >deck/main.inp
echo '*ELEMENT,TYPE=CPS3,INPUT=cells.csv' >deck/mesh.inp
echo 1,1,2,3 >deck/cells.csv
ln deck/mesh.inp mesh.dot
refused overwrite plan deck/main.inp -o fresh.csv -o deck/cells.csv
refused overwrite run deck/main.inp -o deck/../deck/cells.csv
refused overwrite graph deck/main.inp -o mesh.dot
echo '*AMPLITUDE,INPUT=load.csv' >>deck/main.inp
echo 0,1 >deck/load.csv
refused overwrite plan deck/main.inp -o deck/load.csv
holds deck/cells.csv 1,1,2,3
[ ! -e fresh.csv ] || fail "a refusal wrote an output"

# The machine
for command in 'plan --method quick' run verify bench; do
  exits 3 env CUDA_VISIBLE_DEVICES= colorsched $command path.ws --device cuda
done
exits 3 colorsched plan path.ws -o /dev/full
has stderr 'No space left'
for command in info plan run verify bench; do
  exits 3 sh -c "colorsched $command path.ws >/dev/full"
  has stderr 'standard output: No space left'
done
seq 100000 >long.ws
exits 0 sh -c '{ colorsched run long.ws; echo $? >status; } | head -n 1'
holds status 3
has stderr 'Broken pipe'

# A write that fails or is interrupted leaves the old file, and no other.
mkdir kept
for name in old.csv old.plan; do
  echo old >kept/$name
  exits 3 sh -c "ulimit -f 8; colorsched plan long.ws -o kept/$name"
  holds kept/$name old
done
exits 143 env FAULT=interrupt colorsched-faulty plan long.ws -o kept/old.csv
holds kept/old.csv old
same "$(ls -A kept | xargs)" 'old.csv old.plan'

if [ -z "${SANITIZE:-}" ]; then # ASan cannot start under a cap on memory
  yes 0 | head -n 1500000 >hub.ws
  exits 2 sh -c 'ulimit -v 1048576; colorsched graph hub.ws -o hub.mtx'
  has stderr hub.ws edges
  exits 3 sh -c 'ulimit -v 1048576; colorsched run long.ws --width 100000 --threads 1'
  has stderr 'out of memory'
  exits 3 sh -c 'ulimit -v 1048576; OMP_STACKSIZE=8M colorsched verify long.ws --device cpu --threads 1024'
  has stderr 'fewer --threads'
fi
