#include "tools/report/entry.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/hash.h"
#include "base/text.h"

namespace limpid::tools {
namespace {

// Empty if it is not known which function that is. Namesakes must not pass for a recursion.
std::string FunctionOf(const StackFrame& frame) {
  if (frame.function == "?" ||
      (frame.function.starts_with("operator()") && frame.function_line == 0))
    return "";
  return Cat(frame.function, " ", frame.function_line, " ",
             frame.file.empty() ? frame.code.module : frame.file);
}

std::string WithoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string LastingName(const StackFrame& frame, bool names_function) {
  const std::string_view function = names_function ? std::string_view(frame.function) : "";
  if (frame.file.empty()) return Cat(BaseName(frame.code.module), " ", frame.function);
  return Cat(BaseName(frame.file), " ", function, " ", WithoutSpaces(frame.source));
}

std::string Joined(std::string_view kind, const std::set<std::string>& parts) {
  std::string text(kind);
  for (const std::string& part : parts) text.append("\n\n").append(part);
  return text;
}

}  // namespace

bool IsSystemPath(std::string_view path) {
  constexpr std::array kStarts{"/usr/include/",
                               "/usr/lib",
                               "/usr/bin/",
                               "/usr/share/",
                               "/usr/local/include/",
                               "/usr/local/lib",
                               "/lib/",
                               "/lib64/",
                               "<"};
  constexpr std::array kParts{"/site-packages/", "/dist-packages/", "/lib/python3", "/include/c++/",
                              "/include/boost/"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return path.starts_with(start); }) ||
         std::ranges::any_of(
             kParts, [&](const char* part) { return path.find(part) != std::string_view::npos; });
}

StackFrame::StackFrame(SourceLocation location, std::string its_source)
    : SourceLocation(std::move(location)),
      source(std::move(its_source)),
      is_own(!file.empty() && !IsSystemPath(file) && !IsSystemPath(code.module)),
      position(file.empty() ? Cat(code.module, "+", code.offset, " ", function)
                            : Cat(file, ":", line)) {}

std::string StackFrame::Place() const {
  return file.empty() && function != "?" ? Cat(function, " (", Brief(), ")") : Brief();
}

size_t Entry::Step::LeadIndex() const {
  const auto merit = [](const auto& frame) {
    if (frame->is_own) return frame->source.empty() ? 2 : 3;
    return IsSystemPath(frame->code.module) ? 0 : 1;
  };
  return frames.empty() ? 0 : std::ranges::max_element(frames, {}, merit) - frames.begin();
}

// A function that is on the stack at two different places recurses, and what lies between its
// innermost and its outermost frame depends on the depth. One that is always at the same place may
// only pass calls on, so the frames between count.
std::vector<const StackFrame*> Entry::Step::WithoutRecursion() const {
  struct Occurrences {
    size_t first;
    size_t last;
    bool recurses = false;
  };
  std::map<std::string, Occurrences> functions;
  std::vector<const Occurrences*> of_frame;
  for (size_t i = 0; i < frames.size(); ++i) {
    const std::string function = FunctionOf(*frames[i]);
    Occurrences& seen = functions.try_emplace(function, Occurrences{i, i}).first->second;
    seen.last = i;
    seen.recurses =
        seen.recurses || (!function.empty() && frames[i]->position != frames[seen.first]->position);
    of_frame.push_back(&seen);
  }
  std::vector<const StackFrame*> kept;
  std::set<std::string_view> positions;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (positions.insert(frames[i]->position).second) kept.push_back(frames[i].get());
    if (of_frame[i]->recurses) i = of_frame[i]->last;
  }
  return kept;
}

std::string Entry::Step::Identity() const {
  std::string identity;
  for (const StackFrame* frame : WithoutRecursion())
    identity.append(frame->position).push_back('\n');
  return identity;
}

Entry::Entry(Kind its_kind, std::string its_summary, std::string_view doubt)
    : kind(SpecOf(its_kind).name),
      is_error(SpecOf(its_kind).is_error && doubt.empty()),
      summary(std::move(its_summary)),
      advice(Cat(doubt, doubt.empty() ? "" : " ", SpecOf(its_kind).advice)) {}

std::set<int> Entry::Ranks() const {
  std::set<int> ranks;
  for (const Step& step : steps) ranks.insert(step.ranks.begin(), step.ranks.end());
  return ranks;
}

void Entry::AddOrJoin(Step step) {
  const std::string identity = step.Identity();
  const auto alike = std::ranges::find_if(steps, [&](const Step& other) {
    return other.role == step.role && other.detail == step.detail && other.call == step.call &&
           other.Place() == step.Place() && other.Identity() == identity;
  });
  if (alike == steps.end()) {
    steps.push_back(std::move(step));
  } else {
    alike->ranks.merge(step.ranks);
  }
}

// Which of two accesses came first is chance, so the order of the steps does not count.
std::string Entry::Identity() const {
  std::set<std::string> stacks;
  for (const Step& step : steps) {
    if (!step.is_aside)
      stacks.insert(step.frames.empty() && steps.size() == 1 ? summary : step.Identity());
  }
  return Joined(kind, stacks);
}

std::string Entry::Fingerprint(bool of_first_frames) const {
  std::set<std::string> stacks;
  for (const Step& step : steps) {
    if (step.is_aside || step.frames.empty()) continue;
    std::string stack = of_first_frames ? LastingName(*step.frames[0], false) : step.call;
    const StackFrame& lead = *step.Lead();
    for (const StackFrame* frame :
         of_first_frames ? std::vector<const StackFrame*>() : step.WithoutRecursion()) {
      // The insides of installed libraries change with each of their versions.
      if (lead.is_own ? frame->is_own : frame == &lead || !IsSystemPath(frame->code.module))
        stack += "\n" + LastingName(*frame, true);
    }
    stacks.insert(std::move(stack));
  }
  return Hex(Hash(Joined(kind, stacks)) | uint64_t{1} << 63).substr(2);
}

std::string DescribeRanks(const std::set<int>& ranks) {
  std::string text = ranks.size() == 1 ? "rank" : "ranks";
  const char* separator = " ";
  for (const int rank : ranks) {
    if (!ranks.contains(rank - 1)) {
      text += Cat(std::exchange(separator, ", "), rank);
    } else if (!ranks.contains(rank + 1)) {
      text += Cat("-", rank);
    }
  }
  return text;
}

}  // namespace limpid::tools
