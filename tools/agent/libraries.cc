#include "tools/agent/libraries.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/error.h"
#include "job/launch_protocol.h"
#include "tools/agent/command.h"
#include "tools/agent/dynamic_section.h"
#include "tools/common/child_processes.h"
#include "tools/common/installation.h"
#include "tools/common/words.h"

namespace limpid::tools {
namespace {

namespace fs = std::filesystem;

constexpr int kNotFound = 127;
#ifdef __aarch64__
constexpr const char* kLoader = "/lib/ld-linux-aarch64.so.1";
#else
constexpr const char* kLoader = "/lib64/ld-linux-x86-64.so.2";
#endif

// What ldd prints, without the cost of its shell. The program does not run.
std::string Trace(const std::string& program, Environment environment, bool binds_symbols) {
  environment.Set("LD_TRACE_LOADED_OBJECTS", "1");
  if (binds_symbols) {
    environment.Set("LD_WARN", "1");
    environment.Set("LD_BIND_NOW", "1");
  }
  const std::array<std::string, 2> command{kLoader, fs::canonical(program)};
  return OutputOf(command, environment.Entries());
}

struct Library {
  std::string name;
  std::string path;
};

// In the order in which the loader searches them for symbols.
std::vector<Library> LibrariesOf(const std::string& program, const Environment& environment) {
  constexpr std::string_view kArrow = " => ";
  const std::string trace = Trace(program, environment, false);
  std::vector<Library> libraries;
  for (const std::string_view line : Split(trace, '\n')) {
    const size_t arrow = line.find(kArrow);
    if (arrow == std::string_view::npos) continue;
    const std::string_view path = line.substr(arrow + kArrow.size());
    libraries.push_back({std::string(Trim(line.substr(0, arrow))),
                         std::string(path.substr(0, path.rfind(" (0x")))});
  }
  return libraries;
}

std::set<std::string> MissingMpiSymbols(const std::string& program,
                                        const Environment& environment) {
  constexpr std::string_view kPhrase = "undefined symbol: ";
  constexpr std::array kPrefixes{"mpi_",  "mpix_",  "mpir_",   "mpii_",    "pmpi",
                                 "ompi_", "__mpi_", "_zn3mpi", "_znk3mpi", "_ztvn3mpi"};
  const std::string trace = Trace(program, environment, true);
  std::set<std::string> missing;
  for (std::string_view line : Split(trace, '\n')) {
    if (!line.starts_with(kPhrase)) continue;
    line.remove_prefix(kPhrase.size());
    const std::string name = Lowercase(line);
    if (std::ranges::any_of(kPrefixes,
                            [&](const char* prefix) { return name.starts_with(prefix); }))
      missing.emplace(line.substr(0, line.find('\t')));
  }
  return missing;
}

std::string DescribeMissing(const std::string& program, const std::set<std::string>& symbols) {
  constexpr size_t kMostNamed = 8;
  std::string names;
  size_t count = 0;
  for (const std::string& symbol : symbols) {
    if (count++ < kMostNamed) names += Cat(names.empty() ? "" : ", ", symbol);
  }
  return Cat(program, " or a library of its needs what Limpid lacks: ", names,
             count > kMostNamed ? Cat(" and ", count - kMostNamed, " more") : "");
}

// The ABI of the MPI in the conda environment to which a program belongs. The run paths there would
// lead a module that is loaded late to that MPI.
std::string AbiOfEnvironment(const fs::path& prefix) {
  std::error_code ignored;
  if (!fs::is_directory(prefix / "conda-meta", ignored)) return "";
  if (fs::exists(prefix / "lib/libmpi.so.40", ignored)) return "openmpi";
  return fs::exists(prefix / "lib/libmpi.so.12", ignored) ? "mpich" : "";
}

// For a script, that of its interpreter, or else of the environment that is active.
std::string AbiBeside(const std::string& program, const Environment& environment) {
  std::array<char, 256> start{};
  std::ifstream(program).getline(start.data(), start.size());
  const std::string_view line = start.data();
  std::error_code ignored;
  if (!line.starts_with("#!"))
    return AbiOfEnvironment(fs::canonical(program, ignored).parent_path().parent_path());
  for (const std::string_view word : Split(line.substr(2), ' ')) {
    const fs::path path = fs::canonical(environment.FindProgram(word), ignored);
    if (std::string abi = AbiOfEnvironment(path.parent_path().parent_path()); !abi.empty())
      return abi;
  }
  return environment.Has("CONDA_PREFIX") ? AbiOfEnvironment(environment.Get("CONDA_PREFIX")) : "";
}

class Selector {
 public:
  Selector(const Order& order, Environment& environment)
      : order_(order), environment_(environment) {
    if (access(core_.c_str(), R_OK) != 0) FailWithErrno(Cat("read ", core_));
    if (core_.find_first_of(":;") != std::string::npos)
      Fail("the loader cannot search ", directory_,
           ": install Limpid where the path has no : or ;");
    environment.Prepend("LD_LIBRARY_PATH", directory_, ":");
    if (order.is_debug) environment.Set(launch::kWantedBuild, "debug");
  }

  // For scripts, and for programs that load MPI late.
  void OfferForeignAbis() {
    for (const std::string_view abi : kForeignAbis) {
      if (order_.abi.empty() || order_.abi == abi)
        environment_.Prepend("LD_LIBRARY_PATH", LibraryDirectory(abi), ":");
    }
  }

  // An RPATH beats LD_LIBRARY_PATH, but not a preloaded library of the same name.
  void PreloadAbi(std::string_view abi) {
    for (const fs::directory_entry& file : fs::directory_iterator(LibraryDirectory(abi)))
      Preload(file.path());
  }

  // Whether a program has named its MPI itself.
  bool has_served() const { return has_served_; }

  // Returns a warning, or nothing.
  std::string Serve(const std::string& program) {
    const std::vector<Library> libraries = LibrariesOf(program, environment_);
    const std::string abi = ForeignAbiOf(program, libraries);
    const auto ours = [&](const Library& library) {
      if (library.name == kLibraryName) return core_;
      const std::string path = Cat(LibraryDirectory(abi), "/", library.name);
      return !abi.empty() && fs::exists(path) ? path : "";
    };
    const auto is_overridden = [&](const Library& library) {
      std::error_code ignored;
      return !ours(library).empty() && !fs::equivalent(library.path, ours(library), ignored);
    };
    if (std::ranges::any_of(libraries, is_overridden) || (!abi.empty() && !order_.abi.empty())) {
      // Profiling tools that the program links ahead of MPI must stay ahead.
      for (const Library& library : libraries) {
        if (!ours(library).empty()) break;
        if (DefinesMpiFunctions(library.path)) Preload(library.path);
      }
      if (abi.empty()) Preload(core_);
      if (!abi.empty()) PreloadAbi(abi);
    }
    if (abi.empty()) return "";
    has_served_ = true;
    const std::set<std::string> missing = MissingMpiSymbols(program, environment_);
    if (missing.empty()) return "";
    if (!order_.abi.empty()) return "warning: " + DescribeMissing(program, missing);
    throw CannotRun{
        Cat(DescribeMissing(program, missing), "; if it never uses that, add --abi ", abi),
        kNotFound};
  }

 private:
  std::string ForeignAbiOf(const std::string& program, std::span<const Library> libraries) const {
    std::string found;
    for (const auto& [name, path] : libraries) {
      const auto* abi = std::ranges::find_if(kForeignAbis, [&](std::string_view candidate) {
        return fs::exists(Cat(LibraryDirectory(candidate), "/", name));
      });
      const bool is_known = abi != kForeignAbis.end();
      if (!is_known && !name.starts_with("libmpi.so.") && !name.starts_with("libmpich.so."))
        continue;
      const std::string other = found.empty() ? order_.abi : found;
      if (!is_known || (!other.empty() && other != *abi)) {
        throw CannotRun{
            Cat(program, " needs ", name,
                is_known ? Cat(", which is not of the ABI ", other) : ", an ABI that Limpid lacks",
                "; build all of it with one MPI: MPICH from 3.1, Open MPI from 3.0, or Limpid"),
            kNotFound};
      }
      found = *abi;
    }
    return found;
  }

  void Preload(const std::string& library) {
    if (library.find_first_of(" :") != std::string::npos) {
      Fail("an RPATH or --abi makes it necessary to preload ", library,
           ", but the loader cannot preload a path with a space or a colon");
    }
    if (preloaded_.insert(library).second) environment_.Append("LD_PRELOAD", library, ":");
  }

  const Order& order_;
  Environment& environment_;
  const std::string directory_ = LibraryDirectory(order_.is_debug ? "debug" : "optimized");
  const std::string core_ = Cat(directory_, "/", kLibraryName);
  std::set<std::string> preloaded_;
  bool has_served_ = false;
};

}  // namespace

std::string SelectLibraries(const Order& order, std::span<const std::string> command,
                            Environment& environment) {
  Selector selector(order, environment);
  std::vector<std::string> programs;
  bool is_native = false;
  std::string late_abi = order.abi;
  for (const std::string_view word : AllWords(command)) {
    const std::string path = environment.FindProgram(word);
    const DynamicSection program(path);
    const bool needs_core = std::ranges::count(program.needed, kLibraryName) != 0;
    is_native = is_native || needs_core;
    if (late_abi.empty() && !path.empty()) late_abi = AbiBeside(path, environment);
    const bool may_use_mpi = std::ranges::any_of(
        program.needed, [](const std::string& name) { return name != "libc.so.6"; });
    if (needs_core ? program.has_rpath : may_use_mpi) programs.push_back(path);
  }
  if (!is_native || !order.abi.empty()) selector.OfferForeignAbis();
  std::string warning;
  for (const std::string& program : programs) warning += selector.Serve(program);
  if (!order.abi.empty() || (!late_abi.empty() && !is_native && !selector.has_served()))
    selector.PreloadAbi(late_abi);
  return warning;
}

}  // namespace limpid::tools
