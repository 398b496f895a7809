// The thread count of OpenBLAS, BLIS or MKL.
#include <dlfcn.h>

#include <cstdint>
#include <initializer_list>

inline void set_thread_count(int64_t count) {
  for (const char* name : {"openblas_set_num_threads", "bli_thread_set_num_threads", "MKL_Set_Num_Threads"}) {
    if (void* setter = dlsym(RTLD_DEFAULT, name)) reinterpret_cast<void (*)(int64_t)>(setter)(count);
  }
}
