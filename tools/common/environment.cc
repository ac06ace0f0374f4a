#include "tools/common/environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "job/launch_protocol.h"
#include "job/parameters.h"

namespace limpid::tools {
namespace {

bool IsExecutableFile(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

}  // namespace

Environment::Environment() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      Set(std::string(text.substr(0, equals)), text.substr(equals + 1));
  }
}

std::string Environment::Get(const std::string& name) const {
  return Has(name) ? variables_.at(name) : "";
}

void Environment::UnsetAll(std::string_view prefix) {
  std::erase_if(variables_,
                [&](const auto& variable) { return variable.first.starts_with(prefix); });
}

void Environment::KeepOnly(const std::vector<std::string_view>& names) {
  std::erase_if(variables_,
                [&](const auto& each) { return std::ranges::count(names, each.first) == 0; });
}

void Environment::Assign(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  Set(std::string(assignment.substr(0, equals)), assignment.substr(equals + 1));
}

void Environment::ForgetLaunchers() {
  for (const std::string_view prefix : {std::string_view("PMI_"), Parameters::kEnvironmentPrefix})
    UnsetAll(prefix);
  for (const char* name :
       {"PMIX_RANK", launch::kGathersFindings, launch::kHasOtherHosts, launch::kParentPort,
        launch::kStopsAtFinding, launch::kTraces, launch::kWantedBuild, launch::kValgrindSocket,
        launch::kValgrindCommand, launch::kValgrindStage, launch::kNamedProgram, launch::kOrder,
        launch::kExtraFlags})
    Unset(name);
}

void Environment::Prepend(const std::string& name, std::string_view item,
                          std::string_view separator) {
  const std::string old = Get(name);
  Set(name, Cat(item, old.empty() ? "" : separator, old));
}

void Environment::Append(const std::string& name, std::string_view item,
                         std::string_view separator) {
  const std::string old = Get(name);
  Set(name, Cat(old, old.empty() ? "" : separator, item));
}

std::vector<std::string> Environment::Entries() const {
  std::vector<std::string> entries;
  entries.reserve(variables_.size());
  for (const auto& [name, value] : variables_) entries.push_back(Cat(name, "=", value));
  return entries;
}

std::string Environment::FindProgram(std::string_view name) const {
  if (name.find('/') != std::string_view::npos)
    return IsExecutableFile(std::string(name)) ? std::string(name) : "";
  const std::string directories = Cat(Has("PATH") ? Get("PATH") : "/usr/bin:/bin", ":.");
  for (const std::string_view directory : Split(directories, ':')) {
    if (std::string path = Cat(directory, "/", name); IsExecutableFile(path)) return path;
  }
  return {};
}

}  // namespace limpid::tools
