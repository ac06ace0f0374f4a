#include "tools/mpiexec/command_line/parser.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "job/launch_protocol.h"
#include "tools/common/words.h"

namespace limpid::tools {

Parser::Parser(std::span<const std::string_view> arguments)
    : rest_(arguments.begin(), arguments.end()) {
  options_.words_to_replay.assign(arguments.begin(), arguments.end());
  for (const Table& part : {OwnOptions(), PlacingOptions(), ForeignOptions()})
    table_.insert(table_.end(), part.begin(), part.end());
}

Options Parser::Parse() {
  do {
    const Program first = options_.programs.empty() ? Program() : options_.programs.front();
    options_.programs.push_back({0, first.exports, {}, first.directory, {}});
    if (options_.programs.size() == 1) ParseExtraFlags();
    while (!rest_.empty() && rest_[0].starts_with('-') && ParseOption()) {
      if (!options_.text_to_print.empty()) return options_;
    }
    if (options_.is_spawned) return OfSpawnRequest();
    while (!rest_.empty() && rest_[0] != ":") program().command.push_back(Next());
    if (program().command.empty()) Fail("no program to run; see --help");
  } while (!rest_.empty() && Next() == ":");
  Finish();
  return options_;
}

void Parser::Finish() {
  if (!options_.order.empty()) options_.explored_orders = 0;
  BindingPolicy& binding = options_.binding;
  if (!chose_binding_ && (chose_width_ || !binding.within.empty())) binding.bind_to = "Core";
  if (binding.spread_over == binding.bind_to && binding.in_a_row == 1) binding.spread_over.clear();
  if (const char* seconds = std::getenv("MPIEXEC_TIMEOUT"); seconds && options_.timeout == 0) {
    option_ = "MPIEXEC_TIMEOUT";
    options_.timeout = Number(seconds, "a number of seconds", INT_MAX);
  }
  for (const std::string& what : is_quiet_ ? std::vector<std::string>() : passed_over_)
    options_.remark += Cat(options_.remark.empty() ? "without effect in Limpid: " : ", ", what);
}

// As in Open MPI, each option takes one dash or two.
bool Parser::ParseOption() {
  option_ = Next();
  if (option_ == "--") return false;
  if (const size_t equals = option_.find('='); equals != std::string::npos) {
    attached_ = option_.substr(equals + 1);
    option_.resize(equals);
  }
  const auto undashed = [](std::string_view name) {
    return name.substr(name.starts_with("--") ? 2 : 1);
  };
  std::vector<std::string_view> known;
  for (const Option& option : table_) {
    for (const std::string_view name : Split(option.names, ' ')) {
      known.push_back(name);
      if (undashed(name) != undashed(option_)) continue;
      option.apply();
      if (attached_) Fail(option_, " takes no value");
      return true;
    }
  }
  Fail("unknown option '", option_, "'; the nearest is '", Nearest(option_, known), "'");
}

void Parser::ParseExtraFlags() {
  const char* flags = std::getenv(launch::kExtraFlags);
  if (flags == nullptr || std::ranges::count(rest_, "--spawned") != 0) return;
  try {
    std::deque<std::string> command_line = std::exchange(rest_, {});
    Insert(ShellWords(flags));
    while (!rest_.empty()) {
      if (const std::string word = rest_[0]; !word.starts_with('-') || !ParseOption())
        Fail("'", word, "' is no option");
    }
    rest_ = std::move(command_line);
  } catch (const Failure& failure) {
    Fail("in ", launch::kExtraFlags, ": ", failure.what());
  }
}

// For a rank that has no launcher of ours to ask.
Options Parser::OfSpawnRequest() const {
  const char* request = std::getenv(launch::kSpawnRequest);
  if (request == nullptr) Fail("--spawned is only for MPI_Comm_spawn");
  const Options options = options_.Spawning(SpawnRequest::Decode(PmiMessage(request)));
  unsetenv(launch::kSpawnRequest);
  return options;
}

std::string Parser::Next() {
  std::string word = std::move(rest_.front());
  rest_.pop_front();
  return word;
}

std::string Parser::Value(std::string_view what) {
  if (std::optional<std::string> value = std::exchange(attached_, std::nullopt)) return *value;
  if (rest_.empty()) Fail(option_, " needs ", what);
  return Next();
}

int Parser::Number(std::string_view text, std::string_view what, int most) const {
  const int64_t number = ParseInteger(text).value_or(0);
  if (number < 1 || number > most)
    Fail(option_, " needs ", what, " from 1 to ", most, ", not '", text, "'");
  return static_cast<int>(number);
}

void Parser::Insert(const std::vector<std::string>& words) {
  rest_.insert(rest_.begin(), words.begin(), words.end());
}

}  // namespace limpid::tools
