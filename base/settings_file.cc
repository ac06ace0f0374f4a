#include "base/settings_file.h"

#include <algorithm>

#include "base/descriptor.h"
#include "base/error.h"

namespace limpid {

void ForEachSettingLine(const std::string& path, std::string_view what,
                        FunctionRef<void(std::string_view, std::string_view)> visit) {
  constexpr size_t kMaxFileSize = 1 << 20;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::optional<std::string> contents = ReadFile(path, kMaxFileSize);
  if (!contents) FailWithErrno(Cat("read the ", what, " ", path));
  std::string_view text = *contents;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.find('\0') != std::string_view::npos) Fail(path, " is not UTF-8 text");
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line =
        Trim(text.substr(0, text.substr(0, end).find('#')).substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
    if (!line.empty()) visit(line, Cat(path, ":", number));
  }
}

}  // namespace limpid
