#!/bin/sh
# A small file that inflates hugely takes little memory: it is read as a stream, or refused.
. tests/cli/common.sh

# ASan reserves terabytes of addresses.
capped() (
  [ -n "${SANITIZE:-}" ] || ulimit -v 100000 || exit
  exec colorsched "$@"
)

# 256 MiB of one byte, as 16 gzip members.
flood() {
  head -c 16777216 /dev/zero | tr '\0' "$1" | gzip >member.gz
  for _ in 1 2 3 4; do cat member.gz member.gz member.gz member.gz; done
}
flood ' ' >blanks.gz
flood '\0' >zeros.gz

# around BEFORE FLOOD AFTER
around() {
  { printf "$1" | gzip && cat "$2" && printf "$3" | gzip; } >a.gz
}

piece='<UnstructuredGrid><Piece NumberOfPoints="4" NumberOfCells="1">'
start="<VTKFile type=\"UnstructuredGrid\">$piece"
ends='<DataArray type="Int32" Name="offsets">4</DataArray><DataArray type="UInt8" Name="types">10</DataArray></Cells>'
inline='<Cells><DataArray type="UInt8" Name="connectivity">0 1 2 3'
appended='<Cells><DataArray type="UInt8" Name="connectivity" format="appended" offset'
close='</Piece></UnstructuredGrid>'
data='<AppendedData encoding="raw">_'

# What the cells do not need is passed over.
around "$start<PointData><DataArray>" blanks.gz "</DataArray></PointData>$inline</DataArray>$ends$close</VTKFile>"
exits 0 capped info a.gz
has stdout '1 element'
around "$start$appended=\"268435456\"/>$ends$close$data" zeros.gz '\4\0\0\0\0\1\2\3</AppendedData></VTKFile>'
exits 0 capped info a.gz
has stdout '1 element'

refused_at_once() {
  exits 2 capped info "$1"
  has stderr "$2"
}

for before in "$start$inline" "$start<!--" "$start$appended=\"0\"/>$ends$close$data" '1 2'; do
  around "$before" blanks.gz ''
  refused_at_once a.gz 'inflates to over 200 times'
done

# One block that declares 1 GiB: more than the cell needs, or what a vast cell would.
for compressor in ZLib LZ4 LZMA; do
  start="<VTKFile type=\"UnstructuredGrid\" compressor=\"vtk${compressor}DataCompressor\">$piece"
  printf "$start$appended=\"0\"/>$ends$close$data"'\1\0\0\0\0\0\0\100\0\0\0\0\1\0\0\0x' >a.vtu
  refused_at_once a.vtu 'holds more numbers'
  sed 's/>4</>1073741824</' a.vtu >b.vtu
  refused_at_once b.vtu 'inflates to over 200 times'
done
