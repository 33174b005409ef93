#!/bin/sh
# What each command gives for good input.
. tests/cli/common.sh

printf '0 0 1\n1 2\n' >two.ws
printf '5 5 7\n9000000000000000000 7\n' >sparse.ws

# Help and version
ok --version
has stdout "colorsched $(awk '/define COLORSCHED_VERSION_MAJOR/ { print $3 }' "$root/include/colorsched/common.h")."
ok --help
has stdout Examples: 'colorsched verify'
for command in info plan run verify bench graph; do
  ok $command --help
  has stdout "  colorsched $command "
  for option in $(sed -n 's/^  .\{3\} --\([a-z-]*\).*/\1/p' stdout); do
    has "$root/docs/colorsched.1" "$(echo "--$option" | sed 's/-/\\-/g')"
  done
done

# info
ok info - --json <two.ws
same "$(key elements) $(key entries) $(key rows_touched) $(key max_row_degree)" '2 4 3 2'
ok info two.ws
has stdout '2 elements' '4 (5 as listed)'

# plan
ok plan two.ws --json -o two.CSV -o two.plan
same "$(key method) $(key colors) $(key lower_bound) $(key tiles)" '"greedy" 2 2 2'
same "$(key largest_color) $(key smallest_color)" '1 1'
has stdout '"tiles_per_row": 1.33' '"plan_seconds"'
holds two.CSV element,id,color,tile,step 0,0,0,0,0 1,1,1,1,0
ok plan "$data/plate.msh" --effort 1 --balance
has stdout 'against a lower bound of' '####'
awk 'BEGIN { for (i = 0; i < 100; i++) print i, i + 1 }' >chain.ws
ok plan chain.ws --method ordered --json
same "$(key colors)" 100
ok plan chain.ws --method grow --tile-entries 2 --json
same "$(key tiles)" 100
ok plan chain.ws --device auto
for method in quick quick-flat; do
  ok plan chain.ws --method $method --device auto --json -o quick.plan -o quick.csv
  same "$(key method)" "\"$method\""
  # Each link of the chain differs from the next in color, or in step within one tile.
  same "$(awk -F , 'NR > 2 && ($3 != c || ($4 == t && $5 != s)) { n++ } { c = $3; t = $4; s = $5 }
    END { print n }' quick.csv)" 99
  ok bench chain.ws --plan quick.plan --engine auto --device cpu --threads 1 --json
  has stdout "\"method\": \"$method\"" '"engine_name": "tiles"'
done
ok plan chain.ws --method quick --tile-entries 16384 --json
same "$(key tile_entries)" 8128

# Unless tiles are asked for, a small mesh gets greedy's colors.
ok plan "$data/plate.msh" --json
flat=$(key colors)
ok plan "$data/plate.msh" --method grow
has stdout "elements, $flat colors" 'never conflict' 'per row'

# With tiles, every output is about tile colors, and the summary warns of it.
for method in grow quick; do
  ok plan "$data/plate.msh" --method $method --tile-entries 192 --json -o tiles.csv -o tiles.svg
  sizes=$(awk -F , 'NR > 1 { n[$3]++ } END { for (c = 0; c in n; c++) print n[c] }' tiles.csv)
  colors=$(echo "$sizes" | wc -l)
  least=$(echo "$sizes" | sort -n | head -n 1)
  most=$(echo "$sizes" | sort -n | tail -n 1)
  same "$(key colors) $(key smallest_color) $(key largest_color)" "$colors $least $most"
  has stdout "\"color_sizes\": [$(echo "$sizes" | xargs | sed 's/ /, /g')]"
  has tiles.svg "tiles, $colors colors" "per color: $least to $most"
  ok plan "$data/plate.msh" --method $method --tile-entries 192
  has stdout "colors  $colors," "sizes   $least to $most" 'one color can conflict'
done
ok plan "$data/plate.msh"
! grep -q 'can conflict' stdout || fail "a flat plan warns of conflicts"

# A granule goes by the file's row numbers: 32 and 33 share one, 5 and 32 do not.
printf '5\n32\n33\n' >words.ws
ok plan words.ws --granule 2 -o - -o words.plan
holds stdout element,id,color,tile,step 0,0,0,0,0 1,1,0,1,0 2,2,1,2,0
ok run words.ws --granule 2 --plan words.plan
holds stdout row,value 5,1 32,1 33,1
printf '3 4\n2\n3\n4\n' >words.hgr # numbered from 1, so 3 and 4 share one
ok plan words.hgr --granule 2 -o -
holds stdout element,id,color,tile,step 0,1,0,0,0 1,2,0,1,0 2,3,1,2,0

# run
ok run sparse.ws
holds stdout row,value 5,2 7,2 9000000000000000000,1
for choice in '--method greedy' "--method ${metis:-grow}" '--method ordered' '--engine atomic' \
  '--engine gather --threads 3' '--type f32' '--method quick' '--method quick-flat'; do
  ok run "$data/springs.ws" --values "$data/springs-values.txt" $choice -o forces.csv
  holds forces.csv row,value 0,0.875 1,-2.25 2,0.625 3,3.75 4,-3
done
printf '0.1 0.2 1e-320\n0 -inf\n' >reals.txt
ok run two.ws --values reals.txt --plan two.plan
holds stdout row,value 0,0.30000000000000004 1,9.99988867182683e-321 2,-inf
ok run two.ws --values reals.txt --plan two.CSV --json
has stdout '"rows": ["0", "1", "2"]' '"values": [0.30000000000000004, ' '"-inf"]'
printf '3 30 2 40 9 1\n4 5 9007199254740993 7\n' >pairs.txt
ok run two.ws --values pairs.txt --width 2 --type i64 --op min
holds stdout row,value0,value1 0,2,30 1,4,1 2,9007199254740993,7

ok run two.ws --type i32 --width 2 -o sums.npy
has sums.npy "'descr': '<i4'" "'shape': (3,2,)"
same "$(od -An -j 128 -t d4 sums.npy | xargs)" '2 2 2 2 1 1'
ok run sparse.ws -o sums.npy
has stderr 'not numbered 0, 1, 2'
printf '1 3 0\n3 0 0\n' >padded.txt
refused '--padding 0' run padded.txt
ok run padded.txt --padding 0 --type i32 --all-rows -o sums.npy
same "$(od -An -j 128 -t d4 sums.npy | xargs)" '0 1 0 2'

# Node 4 is unused, and the others are listed out of order.
printf '*Node\n4,9,9\n2,1,0\n1,0,0\n3,0,1\n5,2,2\n*Element,type=S3\n1,1,2,3\n*Element,type=B31\n2,2,5\n' >nodes.inp
ok run nodes.inp --type i32 -o sums.npy --json
same "$(key cells_left_out) $(od -An -j 128 -t d4 sums.npy | xargs)" '0 0 2 1 1 1'
ok run nodes.inp --type i32 --cells highest -o sums.npy
has stdout '1 cell of lower dimension left out'
same "$(od -An -j 128 -t d4 sums.npy | xargs)" '0 1 1 1 0'
ok plan nodes.inp --cells highest -o highest.plan
refused --cells run nodes.inp --plan highest.plan
ok run nodes.inp --cells highest --plan highest.plan

# Release 1.1 saved this plan, for sets with a point of a polyhedron once per face.
polyhedron=$root/tests/fuzz/seeds/vtk/polyhedron.vtk
ok run "$polyhedron" --plan "$root/tests/fixtures/polyhedron-v1.plan" --type i32
holds stdout row,value 0,1 1,1 2,1 3,1 4,2 5,2 6,2 7,1 8,1
ok verify "$polyhedron" --plan "$root/tests/fixtures/polyhedron-v1.plan" --json
same "$(key method) $(key colors)" '"greedy" 2'
ok run - --format vtk-1.1 --plan "$root/tests/fixtures/polyhedron-v1.plan" <"$polyhedron"
has stdout 4,4 8,3

ok run nodes.inp --type i32 --cells all --granule 2 -o sums.npy -o sums.vtk
same "$(cat stderr) $(od -An -j 128 -t d4 sums.npy | xargs)" ' 0 2 1 1 1'
same "$(tail -n 5 sums.vtk | xargs)" 'value 1 4 int 1 2 1 1'
ok plan sums.vtk --cells all -o mixed.svg
has stdout '2 elements'

printf '4 3\n5 6 0.5\n6 7 2\n' >weighted.txt
printf 'edge,length\n0,2.5\n1,3.5\n' >lengths.csv
refused 'lengths.csv:1: the column "edge"' run weighted.txt --skip-lines 1 --columns 1-2 --values lengths.csv

ok run "$data/holes-small.msh" --json --threads 1 --device cpu -o one.csv
checksum=$(key checksum)
ok run "$data/holes-small.msh" --json --threads 3 -o three.csv
same "$(key checksum)" "$checksum"
ok info "$data/holes-small.msh" --json
same "$(awk -F , '{ sum += $2 } END { print sum, NR - 1 }' one.csv)" "$(key entries) $(key rows_touched)"

# Patches
printf '0 0\n' >corner.txt
ok run corner.txt --grid 4x5 --radius 1
holds stdout row,value 0,1 1,1 4,1 5,1
ok run corner.txt --grid 4x5 --radius 1 --periodic=y -o image.csv -o image.npy --type i32
holds image.csv row,value 0,1 1,1 4,1 5,1 16,1 17,1
has image.npy "'shape': (5,4,)"
same "$(od -An -v -j 128 -t d4 image.npy | tr -d ' \n')" 11001100000000001100
printf '0,0,0\n1,1,0\n' >thin.csv
ok run thin.csv --grid 4x4x1 --radius 1 --periodic
same "$(xargs <stdout)" 'row,value 0,6 1,6 2,3 3,3 4,6 5,6 6,3 7,3 8,3 9,3 10,3 12,3 13,3 15,3'
ok verify thin.csv --grid 2x9x1 --radius 3 --periodic=x
ok info "$data/centers.csv" --grid 64x48 --radius 3 --periodic --json
same "$(key entries)" $((200 * 49))
for method in grow greedy ordered; do
  ok verify "$data/centers.csv" --grid 64x48 --radius 3 --method $method --device cpu
done
ok plan "$data/centers.csv" --grid 64x48 --radius 3 --device auto
ok bench corner.txt --grid 4x5 --radius 1 --engine auto --threads 1

# graph
printf '0 1\n1 2\n7\n1 2\n' >triangle.ws
ok graph triangle.ws -o g.mtx -o g.graph -o g.dot --json
same "$(key edges)" 3
holds g.mtx '%%MatrixMarket matrix coordinate pattern symmetric' '4 4 3' '2 1' '4 1' '4 2'
holds g.graph '4 3' '2 4' '1 4' '' '1 2'
has g.dot '0 -- 1;' '0 -- 3;' '1 -- 3;' '2 [label="2"];'

# Ties. The equation closes three bars to a ring.
printf '*Element,type=T2D2\n1,1,2\n2,2,3\n3,3,4\n*Equation\n2\n4,1,1.,1,1,-1.\n' >ring.inp
ok plan ring.inp --no-ties --json -o open.plan -o open.csv
same "$(key colors) $(key tied_nodes)" '2 0'
for method in greedy ordered quick-flat grow quick $metis; do
  ok plan ring.inp --method "$method" --json -o ring.plan -o ring.csv
  same "$(key method) $(key tied_nodes) $(tail -n 3 ring.csv | cut -d , -f 3,5 | sort -u | wc -l)" "\"$method\" 2 3"
  ok verify ring.inp --plan ring.plan --device cpu --json
  same "$(key method)" "\"$method\""
  ok verify ring.inp --method "$method" --device cpu
  has stdout '2 nodes tied'
done
for plan in ring.plan open.plan; do
  ok run ring.inp --plan $plan
  holds stdout row,value 1,1 2,2 3,2 4,1
done
for plan in open.plan open.csv; do
  exits 1 colorsched verify ring.inp --plan $plan
  has stderr '(id 1)' '(id 3)' 'through a tie' --no-ties
  ok verify ring.inp --plan $plan --no-ties --device cpu
done
ok info ring.inp --json
same "$(key rows_touched) $(key tied_nodes)" '4 2'
ok graph ring.inp -o ring.graph
holds ring.graph '3 3' '2 3' '1 3' '1 2'
# Node 6 is tied to node 1, and shares a granule with node 5.
printf '*Element,type=MASS\n1,1\n2,5\n3,6\n*MPC\nTIE,6,1\n' >words.inp
ok plan words.inp --granule 2 --json
same "$(key colors)" 3

# bench
ok bench two.ws --method greedy --device cpu --threads 1 --json
has stdout '"engine": "atomic"' '"engine": "auto"' '"speedup": 1.0,' '"skipped": [{"engine": "tiles"'
ok bench two.ws --engine colors --threads 1
has stdout 'vs atomic' colors
for case in 'f64 add false' 'i32 add true' 'f64 max true'; do
  set -- $case
  ok bench two.ws --engine atomic --type "$1" --op "$2" --threads 1 --json
  same "$(key repeats)" "$3"
done

# Pictures. Three sides of a cube show, each with 3 x 3 faces.
exits 0 colorsched-meshes grid 3 cube.msh
ok plan cube.msh -o cube.svg -o cube.vtk -o cube.csv
same "$(grep -c '<path' cube.svg) $(grep -c '<rect x' cube.svg)" '27 8'
same "$(grep -A 28 'SCALARS color' cube.vtk | tail -n 27)" "$(tail -n 27 cube.csv | cut -d , -f 3)"
ok info cube.vtk --json
same "$(key elements) $(key entries) $(key rows_touched) $(key max_row_degree)" '27 216 64 8'
ok plan "$data/plate.msh" --method grow -o plate.svg --json
same "$(grep -c '<path' plate.svg)" "$(key elements)"
cat >prism.vtk <<'END'
# vtk DataFile Version 3.0
A hexagonal prism, of which the top and three sides show
ASCII
DATASET UNSTRUCTURED_GRID
POINTS 12 float
2 0 0  1 2 0  -1 2 0  -2 0 0  -1 -2 0  1 -2 0
2 0 3  1 2 3  -1 2 3  -2 0 3  -1 -2 3  1 -2 3
CELLS 1 13
12 0 1 2 3 4 5 6 7 8 9 10 11
CELL_TYPES 1
16
END
ok plan prism.vtk -o prism.svg -o colored.vtk
same "$(grep -c '<path fill' prism.svg) $(grep -A 1 CELL_TYPES colored.vtk | tail -n 1)" '4 16'
ok plan two.ws -o two.svg
same "$(grep -c '<path' two.svg) $(grep -c '<rect x' two.svg)" '0 2'

# No elements
: >empty.ws
ok plan empty.ws -o empty.svg -o empty.csv --json
same "$(key colors)" 0
ok run empty.ws
holds stdout row,value
ok verify empty.ws
ok graph empty.ws -o empty.graph
holds empty.graph '0 0'

# Users' bytes stay text.
odd=$(printf 'a"<&\377\033\303\251.ws')
cp two.ws "$odd"
ok plan "$odd" --json -o odd.svg
has stdout "$(printf '"a\\"<&\357\277\275\\u001B\303\251.ws"')"
has odd.svg "$(printf 'a"&lt;&amp;\357\277\275\357\277\275\303\251.ws')"
cat >parts.inp <<'END'
*Part, name=P
*Node
1, 0, 0
2, 1, 0
*Element, type=T2D2
1, 1, 2
*End Part
*Assembly
*Instance, name=@SUM(A1;B1), part=P
*End Instance
*Instance, name=Second, part=P
*End Instance
*End Assembly
END
ok run parts.inp
has stdout "\"'@SUM(A1;B1).1\",1"

# An order-free run keeps what an ordinary sum loses, whatever the order of the lines.
printf '0 1\n0\n0 1\n' >cancel.ws
printf '1e16 2\n1\n-1e16 3\n' >cancel.txt
ok run cancel.ws --values cancel.txt --order-free
holds stdout row,value 0,1 1,5
ok run cancel.ws --order-free --op max --type i32 --json
has stdout '"engine": "order-free"'
has stdout '"type": "i32"'
refused '--method needs a plan' run cancel.ws --order-free --method grow
ok verify cancel.ws --device cpu
has stdout 'cpu   order-free ok'
