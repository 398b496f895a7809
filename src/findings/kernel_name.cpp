#include "findings/kernel_name.h"

#include <cxxabi.h>

#include <memory>

namespace gemmfuzz {

std::string get_first_kernel_family(const Verdict& verdict) {
  return verdict.kernels.empty() ? "" : kernel_family(demangle({verdict.kernels.front()}).front());
}

std::vector<std::string> demangle(std::vector<std::string> kernels) {
  for (std::string& name : kernels) {
    const std::unique_ptr<char, void (*)(void*)> demangled_name(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (demangled_name) name = demangled_name.get();
  }
  return kernels;
}

std::string kernel_family(std::string_view kernel) {
  std::string family(kernel);
  std::erase_if(family, [](char character) { return character >= '0' && character <= '9'; });
  return family;
}

std::string get_kernel_stem(std::string_view family) {
  if (family.contains("::Kernel<")) return std::string(family);
  std::string top_level_text;
  int depth = 0;
  for (const char character : family) {
    depth += character == '<' || character == '(' ? 1 : 0;
    if (depth == 0) top_level_text += character;
    depth -= character == '>' || character == ')' ? 1 : 0;
  }
  return top_level_text.substr(top_level_text.rfind(' ') + 1);
}

}  // namespace gemmfuzz
