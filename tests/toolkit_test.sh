#!/bin/sh
# The build must link the runtime of the nvcc that it runs, wherever the command itself lies and
# whatever the environment's CUDA_HOME says.
[ "${CUDA:-0}" = 1 ] || { echo "skipped: no nvcc"; exit 77; }
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/bin"
printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v "$NVCC")" >"$folder/bin/nvcc"
chmod +x "$folder/bin/nvcc"

libraries_of() {
  # shellcheck disable=SC2016 # make expands it
  MAKEFLAGS='' CUDA_HOME=$folder make -s NVCC="$1" --eval 'show: ; @echo $(CUDA_LIBDIR)' show
}
wrapped=$(libraries_of "$folder/bin/nvcc")
[ "$wrapped" = "$(libraries_of "$NVCC")" ]
# Debian's lies where the linker looks anyway.
[ -f "$wrapped/libcudart_static.a" ] || [ -f "$(cc -print-file-name=libcudart_static.a)" ]
