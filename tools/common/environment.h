#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace limpid::tools {

// The environment of a process that is to be started. It begins as this process's.
class Environment {
 public:
  Environment();

  bool Has(const std::string& name) const { return variables_.contains(name); }
  std::string Get(const std::string& name) const;  // Empty if it is not set.
  void Set(const std::string& name, std::string_view value) { variables_[name] = value; }
  void Unset(const std::string& name) { variables_.erase(name); }
  void UnsetAll(std::string_view prefix);

  void KeepOnly(const std::vector<std::string_view>& names);
  void Assign(std::string_view assignment);  // NAME=VALUE.
  // Drops what a launcher, this one or another, has set for a rank.
  void ForgetLaunchers();

  // For variables that hold lists.
  void Prepend(const std::string& name, std::string_view item, std::string_view separator);
  void Append(const std::string& name, std::string_view item, std::string_view separator);

  std::vector<std::string> Entries() const;

  // The executable file that `name` means: on PATH, or else in the working directory. Empty if
  // none.
  std::string FindProgram(std::string_view name) const;

 private:
  std::map<std::string, std::string> variables_;
};

}  // namespace limpid::tools
