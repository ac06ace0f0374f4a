#include "tools/report/resolver.h"

#include <algorithm>
#include <array>

#include "diag/stack_depot.h"

namespace limpid::tools {
namespace {

bool IsOneOf(std::string_view module, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(
      starts, [&](const char* start) { return BaseName(module).starts_with(start); });
}

bool IsLimpids(std::string_view module) {
  return IsOneOf(module,
                 {"libmpi_abi", "libmpi.so.", "libmpich.so.", "libmpichfort.so.", "libmpifort.so.",
                  "libmpi_mpifh.so.", "libmpi_usempi", "liblimpid_memcheck"});
}

bool IsRuntimes(std::string_view module) {
  return IsOneOf(module, {"vgpreload_", "libc.so", "libm.so", "libstdc++.", "libgcc_s.", "ld-linux",
                          "linux-vdso"});
}

}  // namespace

std::shared_ptr<const StackFrame> Resolver::MakeFrame(SourceLocation location) {
  std::string source = sources_.Line(location.file, location.line);
  return std::make_shared<StackFrame>(std::move(location), std::move(source));
}

bool Resolver::AddFrame(Entry::Step& step, std::shared_ptr<const StackFrame> frame,
                        bool names_call) {
  const std::string_view function = frame->function;
  const bool is_limpids = IsLimpids(frame->code.module);
  if (is_limpids || (step.frames.empty() && IsRuntimes(frame->code.module))) {
    if (!step.frames.empty() || !names_call) return true;
    // Around the function that has C's name there may be one of Fortran's.
    const size_t mpi = function.find("MPI_");
    if (is_limpids && mpi != std::string_view::npos &&
        function.find("::") == std::string_view::npos) {
      step.call = function.substr(mpi);
    } else if (!step.call.starts_with("MPI_") && function != "?") {
      // Valgrind's replacement of a function has its name at the end.
      step.call =
          function.starts_with("_vgr") ? function.substr(function.rfind('_') + 1) : function;
    }
    return true;
  }
  const bool is_main = function == "main" && !frame->code.is_script();
  // gfortran makes one that calls the main program.
  if (!is_main || step.frames.empty() || !IsFortranFile(frame->file))
    step.frames.push_back(std::move(frame));
  return !is_main;
}

Entry::Step Resolver::Resolve(const Finding::Step& step) {
  const StackDepot& depot = StackDepot::Get();
  const auto& [call, ids] = depot.stack(step.site.stack);
  Entry::Step resolved{step.role, {step.site.rank}, call, step.detail, {}, step.is_aside};
  for (const StackDepot::FrameId id : ids) {
    Frames& frames = frames_[id];
    if (frames.empty()) {
      for (SourceLocation& location : symbolizer_.Resolve(depot.frame(id)))
        frames.push_back(MakeFrame(std::move(location)));
    }
    for (const auto& frame : frames) {
      if (!AddFrame(resolved, frame, call.empty())) return resolved;
    }
  }
  // After main has returned, only the program's entry point is left.
  if (call.empty() && resolved.frames.size() == 1 && resolved.call.starts_with("__libc_start"))
    resolved.frames.clear();
  if (call.empty() && resolved.frames.empty()) resolved.call.clear();
  return resolved;
}

Entry Resolver::Resolve(const Finding& finding) {
  Entry entry(finding.kind, finding.summary, finding.doubt);
  entry.is_fatal = finding.is_fatal;
  for (const Finding::Step& step : finding.steps) entry.steps.push_back(Resolve(step));
  return entry;
}

}  // namespace limpid::tools
