# Enables CUDA if the toolkit is installed. cuBLAS and CUPTI are loaded at run time, and only the runtime is linked,
# statically, so the program starts on a machine without CUDA.
set(cuda_runtime_version 0)
if(GEMMFUZZ_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT CUDAToolkit_FOUND)
  message(STATUS "No CUDA Toolkit: building without the cublas target")
  unset(CMAKE_CUDA_COMPILER CACHE)
  return()
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
# nvcc refuses a GCC that is newer than itself, so it gets the oldest one installed. CUDAHOSTCXX overrides this.
find_program(GCC_FOR_NVCC NAMES g++-12 g++-13 g++-14 g++-15)
if(GCC_FOR_NVCC AND NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${GCC_FOR_NVCC})
endif()
math(EXPR cuda_runtime_version "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")

# A driver cannot compile PTX from a newer toolkit, so each GPU generation that nvcc knows gets machine code. The PTX is
# for later generations.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_gpus COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" architectures "${known_gpus}")
list(FILTER architectures INCLUDE REGEX "^(75|80|90|100|120)$")
list(TRANSFORM architectures APPEND -real)
set(CMAKE_CUDA_ARCHITECTURES ${architectures} 75-virtual CACHE STRING "GPUs to build the fill and verify kernels for")
# The newest that nvcc has, so the headers that the kernels share stay within it.
set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
# Otherwise the linker finds the static libstdc++ of nvcc's older host compiler first.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)
