# A user's project, which tests/install.sh builds beside a copy of the examples.
cmake_minimum_required(VERSION 3.18)
project(user C)
if(WITH_CUDA)
  enable_language(CUDA)
endif()
find_package(colorsched 1.0 REQUIRED)

add_library(support OBJECT support/example.c support/tets.c)
target_link_libraries(support colorsched::colorsched)

function(add_programs name source)
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} colorsched::colorsched)
  foreach(library colorsched static)
    add_executable(${name}_${library} $<TARGET_OBJECTS:${name}> $<TARGET_OBJECTS:support>)
    target_link_libraries(${name}_${library} colorsched::${library} m)
  endforeach()
endfunction()

add_programs(cpu laplace/cpu.c)
if(WITH_CUDA)
  add_programs(gpu laplace/gpu.cu)
endif()
