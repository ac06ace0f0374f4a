#include "tools/report/valgrind_kinds.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace limpid::tools {
namespace {

bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// "Syscall param write(buf) points to uninitialised byte(s)".
bool WritesBytesOut(std::string_view what) {
  return Has(what, "points to") &&
         std::ranges::any_of(std::array{"param write", "param pwrite", "sendto(msg)", "send(msg)",
                                        "sendmsg(msg.msg_iov"},
                             [&](const char* call) { return Has(what, call); });
}

bool IsThirdPartys(const Entry::Step& allocation) {
  if (allocation.frames.empty()) return true;
  const StackFrame& frame = *allocation.frames.front();
  const bool is_library = Has(BaseName(frame.code.module), ".so");
  return IsSystemPath(frame.code.module) || (is_library && frame.source.empty());
}

}  // namespace

Entry EntryForValgrindError(std::string_view kind, std::string_view what, const Entry::Step& step,
                            std::string_view doubt) {
  const bool is_undefined = Has(what, "ninitialised");
  if (kind == "ClientCheck" && is_undefined)
    return {Kind::kUndefinedArgument, step.call + " was given a value that was never set", doubt};
  if (kind == "ClientCheck")
    return {Kind::kBadBuffer, Cat("a buffer of ", step.call, " reaches outside its memory")};
  if (is_undefined && WritesBytesOut(what)) {
    return {Kind::kUndefinedValue, "bytes that were never set are written out",
            "They may be a struct's padding, which is harmless."};
  }
  if (is_undefined) return {Kind::kUndefinedValue, "a value that was never set is used"};
  if (!kind.starts_with("Leak_")) return {Kind::kMemoryError, std::string(what)};
  return {Kind::kLeak, std::string(what.substr(0, what.find(" in loss record"))),
          IsThirdPartys(step) ? "A library allocated it, and may never have handed it over." : ""};
}

std::string GuardedAccess::Describe() const {
  return Cat("(at byte ", std::max<int64_t>(0, offset), " of ", span, ")");
}

Entry EntryForGuardedAccess(const Entry& guard, const GuardedAccess& access) {
  const char* touched = access.writes ? "written" : "read";
  const bool may_be_for_gaps =
      !access.writes && access.shortest_run > 0 && access.size > access.shortest_run;
  const char* doubt = may_be_for_gaps ? "The load is wider than the elements, and may be a vector "
                                        "load of the gaps between them."
                                      : "";
  if (guard.Is(Kind::kRmaEarlyAccess))
    return {Kind::kRmaEarlyAccess,
            Cat("window memory was ", touched, " in the epoch in which another rank wrote it"),
            doubt};
  return {Kind::kPendingBufferAccess,
          Cat("the buffer of a pending ", guard.steps[0].call, " was ", touched), doubt};
}

}  // namespace limpid::tools
