find_package(GTest REQUIRED)
include(GoogleTest)

# A CBLAS with a bug chosen by the environment, for what --plant cannot show: other libraries, and standalone programs.
add_library(faulty_blas SHARED fixtures/faulty_blas.cpp)
target_link_libraries(faulty_blas PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faulty_blas PROPERTIES NO_SONAME ON)
find_file(NETLIB_BLAS libblas.so.3 PATHS ${CMAKE_PREFIX_PATH} /usr PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
          NO_DEFAULT_PATH REQUIRED
          DOC "Netlib's reference BLAS, with its CBLAS interface")
target_compile_definitions(faulty_blas PRIVATE NETLIB_BLAS="${NETLIB_BLAS}")

add_library(reference_blas SHARED fixtures/reference_blas.cpp)
target_compile_definitions(reference_blas PRIVATE NETLIB_BLAS="${NETLIB_BLAS}")
set_target_properties(reference_blas PROPERTIES NO_SONAME ON)

# A libcuda that supports only CUDA 11.
add_library(old_driver SHARED fixtures/old_driver.cpp)
set_target_properties(old_driver PROPERTIES NO_SONAME ON)

add_executable(gemmfuzz_tests)
add_sources(gemmfuzz_tests . unit commands)
target_include_directories(gemmfuzz_tests PRIVATE .)
target_link_libraries(gemmfuzz_tests PRIVATE ${top_components} GTest::gmock GTest::gtest_main)
target_compile_definitions(
  gemmfuzz_tests PRIVATE GEMMFUZZ_PROGRAM="$<TARGET_FILE:gemmfuzz>" FAULTY_BLAS="$<TARGET_FILE:faulty_blas>"
                         OLD_DRIVER="$<TARGET_FILE:old_driver>" CUDA_RUNTIME_VERSION=${cuda_runtime_version}
                         MULTIARCH_DIR="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}"
                         REFERENCE_BLAS="$<TARGET_FILE:reference_blas>" SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
set_target_properties(gemmfuzz_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
target_compile_options(gemmfuzz_tests PRIVATE -O1)
add_dependencies(gemmfuzz_tests gemmfuzz faulty_blas old_driver reference_blas)
# The tests find the bundled files as the program does.
set_target_properties(gemmfuzz_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_options(gemmfuzz_tests PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
gtest_discover_tests(gemmfuzz_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

get_property(components GLOBAL PROPERTY gemmfuzz_components)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/components.txt "${components}")
add_test(NAME ComponentDependencies WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dependencies_test.sh ${CMAKE_CURRENT_BINARY_DIR}/components.txt)

add_test(NAME SlurmArray COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:gemmfuzz>)
set_tests_properties(SlurmArray PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

# scripts/fuzz-readers builds this one, with Clang.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzzers/readers.cpp)
set_target_properties(fuzz_readers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzz_readers PRIVATE triage)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
