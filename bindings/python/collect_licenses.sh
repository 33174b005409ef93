#!/bin/sh
# Copies the licences of what the wheel bundles into the folder $1. `make wheel` runs it.
set -eu
folder=$1
mkdir -p "$folder"

# Debian's copyright files refer to these for the full texts.
for text in Apache-2.0 GPL-2 GPL-3 LGPL-2.1; do cp "/usr/share/common-licenses/$text" "$folder"; done

packages="libgomp1 libjansson4 libxxhash-dev liblz4-1 liblzma5 libb64-0d"
[ "$METIS" = 0 ] || packages="$packages libmetis5"
for package in $packages; do cp "/usr/share/doc/$package/copyright" "$folder/$package"; done
{
  echo "The libraries were built from these source packages of $(head -n 1 /etc/issue.net):"
  # shellcheck disable=SC2086 # a list of words
  dpkg-query -W -f='${Package}: ${source:Package} ${source:Version}\n' $packages
} >"$folder/SOURCES"

# For the wheel's metadata. Jansson is under the MIT licence, as colorsched is.
{
  printf '%s\n' "GPL-3.0-or-later WITH GCC-exception-3.1" BSD-2-Clause LicenseRef-public-domain
  [ "$METIS" = 0 ] || printf '%s\n' Apache-2.0 BSD-3-Clause LGPL-2.1-or-later
  [ "$CUDA" != 1 ] || printf '%s\n' BSD-3-Clause LicenseRef-NVIDIA-CUDA-EULA
} | sort -u >"$folder/SPDX"

[ "$CUDA" = 1 ] || exit 0
if [ ! -f "$CUDA_EULA" ]; then
  echo "The CUDA toolkit's licence was not found. Name it: make wheel CUDA_EULA=FILE" >&2
  exit 1
fi
cp "$CUDA_EULA" "$folder/cuda-runtime"

# CUB's licence stands only at the top of its headers. In CUDA 13.2 they just name it.
for name in device_scan.cuh device_radix_sort.cuh; do
  header=$(find -L "$CUDA_HOME/include" -path "*/cub/device/$name" | head -n 1)
  notice=$(awk -v RS= '{ print; exit }' "${header:-/dev/null}") # its first paragraph
  echo "$notice"
  case $notice in
  *Copyright*"Redistributions in binary form"*) ;;
  *Copyright*"SPDX-License-Identifier: BSD-3"*) cat "$(dirname "$0")/cub-terms.txt" ;;
  *)
    echo "No known licence of CUB was found in a $name under $CUDA_HOME/include" >&2
    exit 1
    ;;
  esac
done >"$folder/cub"
