#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace limpid {

// Visits each line of a file that people write, of up to 1 MiB: trimmed, without its # comment,
// and unless it is then empty. `source` is "path:12". `what` names the file in a Failure.
void ForEachSettingLine(const std::string& path, std::string_view what,
                        FunctionRef<void(std::string_view line, std::string_view source)> visit);

}  // namespace limpid
