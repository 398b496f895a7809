// The members of a batch, as an array of pointers on the device.

struct Members {
  char* first;
  int64_t count, stride_in_bytes;
};

inline Buffer pointer_array(std::vector<Members> groups) {
  std::vector<char*> pointers;
  for (const Members& group : groups) {
    for (int64_t member = 0; member < group.count; ++member)
      pointers.push_back(group.first + member * group.stride_in_bytes);
  }
  const int64_t bytes = pointers.size() * sizeof(char*), size = ((bytes >> 21) + 1) << 21;
  Buffer array(size, {{0, size}}, (size - bytes) / 256 * 256);
  copy(array.pointer, pointers.data(), bytes);
  return array;
}
