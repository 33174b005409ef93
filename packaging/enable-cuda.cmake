# Enables CUDA for CMakeLists.txt, with the parent's architectures or else those that `make install` picks.

# Where nobody has chosen, CMake caches nvcc's default, which may be too old for the kernels. It is
# noted, so that a later run does not take it for a choice.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
  set(COLORSCHED_UNCHOSEN_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
else()
  enable_language(CUDA)
endif()

if("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "${COLORSCHED_UNCHOSEN_ARCHITECTURES}")
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 11.8)
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80)
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80-real 90)
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    set(CMAKE_CUDA_ARCHITECTURES 70-real 80-real 90 100-real 120-real)
  else()
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 100-real 120-real)
  endif()
endif()
