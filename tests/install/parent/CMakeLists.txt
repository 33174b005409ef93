# A user's project that builds colorsched with its own code, in the LANGUAGES that it is given.
cmake_minimum_required(VERSION 3.18)
project(parent ${LANGUAGES})

# Settings that would break the library or change its bits, if they reached it.
set(CMAKE_C_STANDARD 99)
set(CMAKE_UNITY_BUILD ON)
string(APPEND CMAKE_C_FLAGS " -ffast-math")

if(TARBALL)
  include(FetchContent)
  FetchContent_Declare(colorsched URL "${TARBALL}")
  FetchContent_MakeAvailable(colorsched)
else()
  # The folders of FetchContent, so that one build serves both ways.
  set(folder "${CMAKE_BINARY_DIR}/_deps/colorsched")
  add_subdirectory("${folder}-src" "${folder}-build")
endif()

get_directory_property(leaked_options COMPILE_OPTIONS)
if(CMAKE_PROJECT_VERSION OR CMAKE_BUILD_TYPE OR leaked_options)
  message(FATAL_ERROR "colorsched changed its parent's settings")
endif()

list(GET LANGUAGES 0 language)
set_source_files_properties(app.c reader.c PROPERTIES LANGUAGE ${language})
add_executable(cpu_core app.c)
target_link_libraries(cpu_core colorsched::core)
foreach(library colorsched static)
  add_executable(cpu_${library} app.c)
  target_link_libraries(cpu_${library} colorsched::${library})
  add_executable(cpu_reader_${library} reader.c)
  target_link_libraries(cpu_reader_${library} colorsched::${library})
  if(CUDA IN_LIST LANGUAGES)
    set(examples "${colorsched_SOURCE_DIR}/examples")
    add_executable(gpu_${library} "${examples}/laplace/gpu.cu" "${examples}/support/example.c"
      "${examples}/support/tets.c")
    set_target_properties(gpu_${library} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(gpu_${library} colorsched::${library} m)
  endif()
endforeach()
