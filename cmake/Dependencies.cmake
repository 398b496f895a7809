# Every library is header-only or linked statically, so that the program needs only glibc at run time.
find_package(Threads REQUIRED)
find_package(fmt 9 QUIET)
if(NOT fmt_FOUND)
  message(FATAL_ERROR "gemmfuzz's build dependencies are missing. Run scripts/install-build-packages, or add their "
                      "prefix to CMAKE_PREFIX_PATH.")
endif()
find_package(rapidcheck REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(PUGIXML NAMES libpugixml.a pugixml REQUIRED)
find_library(RE2_STATIC NAMES libre2.a re2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED DOC "Chart.js 3 or 4, for reports")

# Debian packages Google Benchmark only as a shared library, which needs the shared libstdc++, so it is compiled from
# Debian's source. FETCHCONTENT_SOURCE_DIR_BENCHMARK names another copy of the source.
include(FetchContent)
FetchContent_Declare(
  benchmark SYSTEM EXCLUDE_FROM_ALL
  DOWNLOAD_COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-debian-source benchmark <SOURCE_DIR>)
block()
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  set(BENCHMARK_ENABLE_WERROR OFF)
  set(CMAKE_UNITY_BUILD OFF)
  # Otherwise it takes its version from the Git repository around the build directory.
  set(CMAKE_DISABLE_FIND_PACKAGE_Git ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  FetchContent_MakeAvailable(benchmark)
endblock()
