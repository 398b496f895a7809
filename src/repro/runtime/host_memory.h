// Memory between inaccessible pages, so that a stray access faults.

#include <sys/mman.h>

#include <cstdint>
#include <cstring>

inline char* reserve(int64_t bytes) {
  return static_cast<char*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}
inline bool map(char* start, int64_t bytes) { return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0; }
inline void copy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }
