#include "tools/report/sources.h"

#include <sys/stat.h>

#include "base/descriptor.h"

namespace limpid::tools {

std::string Sources::Line(const std::string& file, int line) {
  constexpr size_t kLargestFile = 64 << 20;
  constexpr size_t kLongestLine = 200;
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  struct stat status{};
  if (is_new && stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    lines.emplace_back();
    for (const char letter : ReadFile(file, kLargestFile).value_or("")) {
      if (letter == '\n') {
        lines.emplace_back();
      } else if (letter != '\r' && lines.back().size() < kLongestLine) {
        lines.back() += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
      }
    }
  }
  return line >= 1 && line <= std::ssize(lines) ? lines[line - 1] : "";
}

}  // namespace limpid::tools
