// limpid-info: what is installed, and the value of each parameter.

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdio>

#include "base/build.h"
#include "base/error.h"
#include "job/parameters.h"
#include "tools/common/installation.h"

namespace limpid::tools {
namespace {

constexpr std::string_view kUsage = R"(usage: limpid-info [--mca NAME VALUE]...

Shows the installed libraries, and each run-time parameter with its value and where that came from.
)";

// Asks the library itself, so that a broken or mixed installation shows.
std::string DescribeLibrary(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, "MPI_Get_library_version");
  if (symbol == nullptr) return Cat("cannot be loaded: ", dlerror());
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  reinterpret_cast<decltype(&MPI_Get_library_version)>(symbol)(version.data(), &length);
  dlclose(library);
  return version.data();
}

std::string DescribeInstallation() {
  std::string text =
      Cat("Limpid ", kVersion, "\nMPI ", MPI_VERSION, ".", MPI_SUBVERSION, ", standard ABI ",
          MPI_ABI_VERSION, ".", MPI_ABI_SUBVERSION, "\n\nBuilds\n");
  for (const std::string& directory : {InstallPrefix() + "/lib", LibraryDirectory("debug")}) {
    const std::string path = Cat(directory, "/", kLibraryName);
    text += Cat("  ", path, "\n      ", DescribeLibrary(path), "\n");
  }
  const ParameterSpec& btl = AllParameters()[static_cast<size_t>(Parameter::kBtl)];
  return Cat(text, "\nTransports: ", btl.choices, "\nOther ABIs: ", kForeignAbis[0], ", ",
             kForeignAbis[1], "\n");
}

std::string DescribeParameters(const Parameters& parameters) {
  std::string text = "\nParameters\n";
  for (const ParameterSpec& spec : AllParameters()) {
    text +=
        Cat("  ", spec.name, " = ", parameters.Text(spec.id), "  (", parameters.Source(spec.id),
            ")\n      ", spec.help, spec.choices.empty() ? "" : Cat(" [", spec.choices, "]"), "\n");
  }
  return text;
}

int Main(int argc, char** argv) {
  std::vector<Parameters::Assignment> assignments;
  std::string text;
  for (int i = 1; i < argc && text.empty(); i += 3) {
    const std::string_view option = argv[i];
    if (option == "--help" || option == "-h") {
      text = kUsage;
    } else if (option == "--version") {
      text = Cat("limpid-info (Limpid) ", kVersion, "\n");
    } else if (option != "--mca" && option != "-mca") {
      Fail("unknown option '", option, "'; see --help");
    } else if (i + 2 >= argc) {
      Fail("--mca needs a name and a value");
    } else {
      assignments.push_back({argv[i + 1], argv[i + 2]});
    }
  }
  if (text.empty()) text = DescribeInstallation() + DescribeParameters(Parameters(assignments));
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    FailWithErrno("write the output");
  return 0;
}

}  // namespace
}  // namespace limpid::tools

int main(int argc, char** argv) { return limpid::tools::RunTool(limpid::tools::Main, argc, argv); }
