# For projects that take colorsched by add_subdirectory or FetchContent. It gives the targets of the
# installed package: colorsched::colorsched, the shared library, and colorsched::static; and without
# the file readers, colorsched::core and colorsched::core_static.
# make builds everything else, and installs.
#
#   COLORSCHED_CUDA            the CUDA back end; ON if there is an nvcc
#   COLORSCHED_FILES           the file readers; ON if expat, zlib, LZ4, liblzma and libb64 are found
#   COLORSCHED_METIS           the method `metis`; ON
#   CMAKE_CUDA_ARCHITECTURES   70 or later; the project's, or else those that make would take
#
# The library needs OpenMP and xxHash's header. The project need not enable C or CUDA; one with CUDA
# code of its own enables that language first. The library is compiled without the project's fast
# math, unity build or link-time optimization. To ship it with a program, use
# install(TARGETS colorsched_shared), and for the readers colorsched_files_shared.
cmake_minimum_required(VERSION 3.18...3.25)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "CMake would overwrite colorsched's Makefile: give it a build folder with -B")
endif()

# With a VERSION here, a parent that has none would get it as CMAKE_PROJECT_VERSION.
project(colorsched LANGUAGES C)
set(version_header "${PROJECT_SOURCE_DIR}/include/colorsched/common.h")
set(source_list "${PROJECT_SOURCE_DIR}/src/sources.txt")
set(flag_list "${PROJECT_SOURCE_DIR}/mk/flags.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${version_header}" "${source_list}" "${flag_list}")
file(STRINGS "${version_header}" version_lines REGEX "^#define COLORSCHED_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
list(GET version_parts 0 major)

file(STRINGS "${flag_list}" flag_lines REGEX "^[A-Z]")
foreach(line IN LISTS flag_lines)
  string(REGEX MATCHALL "[^ ]+" words "${line}")
  list(POP_FRONT words name equals)
  set(${name} ${words})
endforeach()

set(parent_has_cuda ${CMAKE_CUDA_COMPILER_LOADED})
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(COLORSCHED_NVCC nvcc PATHS /usr/local/cuda/bin)
  mark_as_advanced(COLORSCHED_NVCC)
  set(CMAKE_CUDA_COMPILER "${COLORSCHED_NVCC}")
endif()
if((CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}) AND NOT CMAKE_CUDA_COMPILER_ID MATCHES Clang)
  set(has_nvcc ON)
else()
  set(has_nvcc OFF)
endif()
option(COLORSCHED_CUDA "Build colorsched's CUDA back end" ${has_nvcc})
option(COLORSCHED_METIS "Build colorsched's method `metis`" ON)

find_package(OpenMP REQUIRED COMPONENTS C)
find_path(COLORSCHED_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
set(include_dirs "${COLORSCHED_XXHASH_INCLUDE_DIR}")
set(libraries OpenMP::OpenMP_C m pthread)

if(COLORSCHED_METIS)
  find_path(COLORSCHED_METIS_INCLUDE_DIR metis.h)
  find_library(COLORSCHED_METIS_LIBRARY metis)
  if(NOT COLORSCHED_METIS_INCLUDE_DIR OR NOT COLORSCHED_METIS_LIBRARY)
    message(FATAL_ERROR "colorsched found no METIS: add its prefix to CMAKE_PREFIX_PATH, "
      "or leave it out with -DCOLORSCHED_METIS=OFF")
  endif()
  list(APPEND include_dirs "${COLORSCHED_METIS_INCLUDE_DIR}")
  list(PREPEND libraries "${COLORSCHED_METIS_LIBRARY}")
else()
  set_property(SOURCE src/host/graph/partition.c PROPERTY COMPILE_DEFINITIONS WITHOUT_METIS)
endif()

if(COLORSCHED_CUDA)
  if(NOT has_nvcc)
    message(FATAL_ERROR "COLORSCHED_CUDA needs nvcc: name it in CMAKE_CUDA_COMPILER")
  endif()
  include(packaging/enable-cuda.cmake)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND libraries CUDA::cudart_static)
  set(builds "all|cuda")
  # nvcc's own choice of a host compiler is GCC.
  set(host_version "")
  if(CMAKE_CUDA_HOST_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_HOST_COMPILER}" --version OUTPUT_VARIABLE host_version)
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER OR host_version MATCHES "Free Software Foundation")
    list(APPEND REQUIRED_DEVICE ${REQUIRED_DEVICE_GCC})
  endif()
else()
  set(builds "all|no-cuda")
endif()

# Makes NAME_shared and NAME_static from the sources of `builds`, with `include_dirs` and `libraries`.
function(colorsched_add_libraries name)
  file(STRINGS "${source_list}" patterns REGEX "^(${builds}) ")
  list(TRANSFORM patterns REPLACE "^.* " "")
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})

  add_library(${name}_objects OBJECT ${sources})
  target_include_directories(${name}_objects BEFORE PRIVATE include src/host)
  target_include_directories(${name}_objects SYSTEM PRIVATE ${include_dirs})
  target_link_libraries(${name}_objects PRIVATE ${libraries})
  # The last three undo what a parent may have switched on for all targets.
  set_target_properties(${name}_objects PROPERTIES
    C_STANDARD ${C_STANDARD} C_EXTENSIONS OFF CUDA_STANDARD ${CXX_STANDARD}
    UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF CUDA_SEPARABLE_COMPILATION OFF)
  target_compile_options(${name}_objects PRIVATE "$<$<COMPILE_LANGUAGE:C>:${REQUIRED_C}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${REQUIRED_CUDA};${REQUIRED_DEVICE}>")

  # One object with its internal names made local, so that they cannot clash with the parent's. It
  # also keeps CUDA out of the parent's link, where that language may not be enabled.
  # CMake 3.20 is the first that can keep one for each configuration.
  set(joined "${PROJECT_BINARY_DIR}/$<CONFIG>${name}.o")
  if(CMAKE_VERSION VERSION_LESS 3.20)
    set(joined "${PROJECT_BINARY_DIR}/${name}.o")
  endif()
  add_custom_command(OUTPUT "${joined}"
    COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -Wl,--force-group-allocation -o "${joined}"
      "$<TARGET_OBJECTS:${name}_objects>"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=colorsched_*" "${joined}"
    DEPENDS ${name}_objects "$<TARGET_OBJECTS:${name}_objects>"
    COMMAND_EXPAND_LISTS VERBATIM)

  add_library(${name}_static STATIC "${joined}")
  add_library(${name}_shared SHARED "${joined}")
  # Otherwise both would join the objects at once.
  add_dependencies(${name}_shared ${name}_static)
  set_target_properties(${name}_shared PROPERTIES VERSION ${version} SOVERSION ${major})
  target_link_options(${name}_shared PRIVATE
    "LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map")

  foreach(target ${name}_shared ${name}_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
    target_link_libraries(${target} PRIVATE ${libraries})
    target_include_directories(${target} SYSTEM INTERFACE include)
    target_compile_options(${target} INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
    if(parent_has_cuda)
      target_compile_features(${target} INTERFACE cuda_std_${CXX_STANDARD})
    endif()
  endforeach()
endfunction()

colorsched_add_libraries(colorsched)
add_library(colorsched::core ALIAS colorsched_shared)
add_library(colorsched::core_static ALIAS colorsched_static)

set(builds files)
set(include_dirs "")
set(libraries m pthread)
set(has_file_libraries ON)
set(file_libraries expat z lz4 lzma b64)
set(file_headers expat.h zlib.h lz4.h lzma.h b64/cdecode.h)
foreach(library header IN ZIP_LISTS file_libraries file_headers)
  find_path(COLORSCHED_${library}_INCLUDE_DIR ${header})
  find_library(COLORSCHED_${library}_LIBRARY ${library})
  mark_as_advanced(COLORSCHED_${library}_INCLUDE_DIR COLORSCHED_${library}_LIBRARY)
  list(APPEND include_dirs "${COLORSCHED_${library}_INCLUDE_DIR}")
  list(PREPEND libraries "${COLORSCHED_${library}_LIBRARY}")
  if(NOT COLORSCHED_${library}_INCLUDE_DIR OR NOT COLORSCHED_${library}_LIBRARY)
    message(STATUS "colorsched's file readers need lib${library} and ${header}, which were not found")
    set(has_file_libraries OFF)
  endif()
endforeach()
option(COLORSCHED_FILES "Build colorsched's file readers" ${has_file_libraries})
if(COLORSCHED_FILES)
  colorsched_add_libraries(colorsched_files)
endif()

foreach(kind shared static)
  add_library(colorsched_whole_${kind} INTERFACE)
  target_link_libraries(colorsched_whole_${kind} INTERFACE colorsched_${kind}
    $<TARGET_NAME_IF_EXISTS:colorsched_files_${kind}>)
endforeach()
add_library(colorsched::colorsched ALIAS colorsched_whole_shared)
add_library(colorsched::static ALIAS colorsched_whole_static)
