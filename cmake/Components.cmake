# The reference must give the same bits on every machine, so the compiler may not fuse a multiply with an add.
set(gemmfuzz_options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  # GCC 13 reports false positives of these in fmt's and libstdc++'s inlined code.
  list(APPEND gemmfuzz_options -Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference)
endif()
if(GEMMFUZZ_WERROR)
  list(APPEND gemmfuzz_options -Werror)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${gemmfuzz_options}>")

# add_sources(TARGET DIRECTORY...) adds the C++ files directly in each directory.
function(add_sources name)
  foreach(directory IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
    target_sources(${name} PRIVATE ${sources})
  endforeach()
endfunction()

# add_component(NAME DIRECTORY DEPENDENCY...) makes a library of one directory. The test ComponentDependencies checks
# that it includes only headers of the components that it depends on, directly or not.
function(add_component name directory)
  add_library(${name} STATIC)
  add_sources(${name} ${directory})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
  set(allowed_directories ${directory})
  foreach(dependency IN LISTS ARGN)
    get_property(inherited GLOBAL PROPERTY gemmfuzz_directories_${dependency})
    list(APPEND allowed_directories ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES allowed_directories)
  set_property(GLOBAL PROPERTY gemmfuzz_directories_${name} ${allowed_directories})
  list(JOIN allowed_directories " " line)
  set_property(GLOBAL APPEND_STRING PROPERTY gemmfuzz_components "${line}\n")
endfunction()

# embed(TARGET FILE...) makes data/a-b.txt available as embedded::a_b_txt, from "embedded/a_b_txt.h".
function(embed name)
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME file_name)
    string(MAKE_C_IDENTIFIER ${file_name} identifier)
    file(READ ${path} contents)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.h.in ${PROJECT_BINARY_DIR}/generated/embedded/${identifier}.h @ONLY)
  endforeach()
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()

# list_log_formats(TARGET DIRECTORY) makes "log_formats.h", whose log_formats() calls NAME_format() of each NAME.cpp.
function(list_log_formats name directory)
  file(GLOB format_calls CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${directory} ${directory}/*.cpp)
  list(TRANSFORM format_calls REPLACE "\\.cpp$" "_format()")
  list(JOIN format_calls ", " format_calls)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/log_formats.h.in ${PROJECT_BINARY_DIR}/generated/log_formats.h @ONLY)
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
