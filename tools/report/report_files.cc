#include "tools/report/report_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/secret.h"
#include "job/job.h"
#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

namespace fs = std::filesystem;

std::string Render(const Report& report, const std::string& path, const std::string& source_root) {
  const std::string name = Lowercase(path);
  if (name.ends_with(".json")) return AsJson(report);
  if (name.ends_with(".sarif")) return AsSarif(report, source_root);
  if (name.ends_with(".html")) return AsHtml(report);
  if (name.ends_with(".xml")) return AsJunit(report);
  Fail("--report needs a name that ends in .json, .sarif, .html or .xml, not '", path, "'");
}

bool WriteFile(const std::string& path, int flags, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
  return file.is_open() && WriteAll(file.get(), text);
}

bool Replace(const std::string& path, const struct stat* old, std::string_view text) {
  std::error_code ignored;
  const fs::path target = old != nullptr ? fs::canonical(path, ignored) : fs::path(path);
  const fs::path draft = target.parent_path() / Cat(".limpid-", Hex(RandomNumber()).substr(2));
  if (WriteFile(draft, O_CREAT | O_EXCL, text) &&
      (old == nullptr || chmod(draft.c_str(), old->st_mode & 0777) == 0) &&
      rename(draft.c_str(), target.c_str()) == 0)
    return true;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  // The file may be writable in a folder that is not, or be mounted by itself.
  return old != nullptr && (cause == EACCES || cause == EBUSY) && WriteFile(path, O_TRUNC, text);
}

std::string DefaultSourceRoot() {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  for (fs::path folder = here; folder != folder.root_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
  }
  return here;
}

std::string Timestamp() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%SZ", std::gmtime(&now))};
}

}  // namespace

ReportFiles::ReportFiles(std::vector<std::string> paths, const std::string& source_root)
    : paths_(std::move(paths)) {
  if (!source_root.empty() && !fs::is_directory(source_root))
    Fail("--source-root needs a folder, not '", source_root, "'");
  if (paths_.empty()) return;
  source_root_ = source_root.empty() ? DefaultSourceRoot() : fs::absolute(source_root).string();
  for (const std::string& path : paths_) Render({}, path, source_root_);
}

std::vector<std::string> ReportFiles::Write(const Report& report, bool is_last) const {
  std::vector<std::string> failures;
  for (const std::string& path : paths_) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    const bool is_stream = exists && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode);
    if (is_stream && !is_last) continue;
    const std::string text = Render(report, path, source_root_);
    if (!(is_stream ? WriteFile(path, 0, text) : Replace(path, exists ? &old : nullptr, text)))
      failures.push_back(Cat("cannot write the report ", path, ": ", std::strerror(errno)));
  }
  return failures;
}

std::string ExpandReportName(std::string_view name, std::string_view program) {
  static const std::string random = Hex(RandomNumber() | uint64_t{1} << 63).substr(6);
  static const std::string time = Timestamp();
  const std::map<char, std::string> values{
      {'p', Cat(getpid())}, {'h', HostName()}, {'e', std::string(BaseName(program))},
      {'t', time},          {'r', random},     {'%', "%"}};
  std::string expanded;
  for (size_t i = 0; i < name.size(); ++i) {
    const std::string_view rest = name.substr(i);
    if (rest.starts_with("%q{") && rest.find('}') != std::string_view::npos) {
      const std::string variable(rest.substr(3, rest.find('}') - 3));
      const char* value = std::getenv(variable.c_str());
      if (value == nullptr)
        Fail("--report ", name, " needs the variable ", variable, ", which is not set");
      expanded += value;
      i += rest.find('}');
    } else if (rest.size() > 1 && rest[0] == '%' && values.contains(rest[1])) {
      expanded += values.at(name[++i]);
    } else {
      expanded += rest[0];
    }
  }
  return expanded;
}

}  // namespace limpid::tools
