#include "base/text.h"

#include <algorithm>
#include <map>

#include "tools/report/forms.h"

namespace limpid::tools {
namespace {

using Lines = std::vector<std::string>;
using Group = std::vector<const Entry*>;

constexpr size_t kRoleWidth = 10;
constexpr std::string_view kIndent = "            ";

// Names come from the user's program, and must not steer the terminal.
std::string Line(std::string_view text) { return Printable(text) + "\n"; }

std::string Quote(const StackFrame& frame) {
  return Trim(frame.source).empty() ? "" : Line(Cat(kIndent, "| ", Trim(frame.source)));
}

std::string Name(const StackFrame& frame) {
  return Cat(ShortName(frame.function), " (", frame.Brief(), ")");
}

// The frames that are worth as much to the reader as the step's lead.
bool IsShown(const StackFrame& frame, const StackFrame& lead) {
  if (!lead.is_own) return !IsSystemPath(frame.code.module) || IsSystemPath(lead.code.module);
  return frame.is_own && (!frame.source.empty() || lead.source.empty());
}

// One line for frames that are not the reader's, with the outermost, which the reader has called.
std::string Folded(std::span<const StackFrame* const> frames) {
  const StackFrame& outermost = *frames.back();
  const std::string_view home =
      BaseName(outermost.file.empty() ? outermost.code.module : outermost.file);
  return Cat("through ",
             outermost.function == "?" ? std::string(home)
                                       : Cat(ShortName(outermost.function), " (", home, ")"),
             frames.size() == 1 ? "" : Cat(" and ", Plural(std::ssize(frames) - 1, "more frame")));
}

struct Stack {
  explicit Stack(const Entry::Step& step) {
    for (const auto& frame : step.frames) all.push_back(frame.get());
    lead = step.LeadIndex();
    for (size_t i = lead + 1; i < all.size(); ++i) {
      if (IsShown(*all[i], *all[lead])) callers.push_back(all[i]);
    }
  }

  // Down to the last of the first `depth` callers.
  Lines Describe(size_t depth) const {
    constexpr size_t kInnermost = 6;
    constexpr size_t kOutermost = 2;
    Lines lines;
    const auto fold = [&](size_t begin, size_t end) {
      if (begin < end) lines.push_back(Folded(std::span(all).subspan(begin, end - begin)));
    };
    fold(0, lead);
    size_t next = lead + 1;
    for (size_t i = 0; i < depth; ++i) {
      const size_t position = std::find(all.begin() + next, all.end(), callers[i]) - all.begin();
      if (i < kInnermost || depth - i <= kOutermost || depth == kInnermost + kOutermost + 1) {
        fold(next, position);
        lines.push_back("called from " + Name(*callers[i]));
      } else if (i == kInnermost) {
        lines.push_back(Cat("... ", depth - kInnermost - kOutermost, " more callers ..."));
      }
      next = position + 1;
    }
    const auto [first, last] = std::ranges::unique(lines);  // As in a recursion.
    lines.erase(first, last);
    return lines;
  }

  // How many callers it shares with `other`.
  size_t Shared(const Stack& other) const {
    const auto position = [](const StackFrame* frame) -> const std::string& {
      return frame->position;
    };
    return std::ranges::mismatch(callers, other.callers, {}, position, position).in1 -
           callers.begin();
  }

  std::vector<const StackFrame*> all;
  size_t lead;
  std::vector<const StackFrame*> callers;  // Those that are shown.
};

std::string Headline(const Entry::Step& step, const std::set<int>& ranks) {
  std::string role = step.role;
  role.resize(std::max(kRoleWidth, role.size() + 1), ' ');
  const StackFrame* lead = step.Lead();
  const std::string place =
      lead != nullptr && lead->file.empty() && lead->function != "?" ? Name(*lead) : step.Place();
  return Line(Cat("  ", role, lead == nullptr ? "" : Cat("at ", place, " "), "on ",
                  DescribeRanks(ranks), step.call.empty() ? "" : "  ", step.call,
                  step.detail.empty() ? "" : "  ", step.detail)) +
         (lead == nullptr ? "" : Quote(*lead));
}

// Callers that the step before has too are not repeated.
std::string Indented(Lines lines, Lines& earlier) {
  const auto shared =
      std::mismatch(lines.rbegin(), lines.rend(), earlier.rbegin(), earlier.rend()).first -
      lines.rbegin();
  earlier = lines;
  if (shared > 2) {
    lines.resize(lines.size() - shared + 1);
    lines.back() += ", and on as above";
  }
  std::string text;
  for (const std::string& line : lines) text += Line(Cat(kIndent, line));
  return text;
}

// For each finding, the callers from where the findings part to where it is alone.
std::string Variants(const Group& group, size_t step, std::span<const Stack> stacks,
                     size_t common) {
  constexpr size_t kMostShown = 12;
  std::string text;
  const size_t shown = std::min(stacks.size(), kMostShown);
  for (size_t i = 0; i < shown; ++i) {
    const std::vector<const StackFrame*>& callers = stacks[i].callers;
    size_t telling = common;
    for (const Stack& other : stacks.first(shown)) {
      const size_t shared = stacks[i].Shared(other);
      if (shared < callers.size()) telling = std::max(telling, shared);
    }
    std::string number = Cat(i + 1, ". ");
    number.insert(0, kIndent.size() - number.size(), ' ');
    std::string chain;
    for (size_t depth = common; depth <= telling && depth < callers.size(); ++depth)
      chain += Cat(chain.empty() ? "called from " : ", from ", Name(*callers[depth]));
    text += Line(Cat(number, chain.empty() ? "with no other caller" : chain, " on ",
                     DescribeRanks(group[i]->steps[step].ranks)));
    if (telling < callers.size()) text += Quote(*callers[telling]);
  }
  return shown == stacks.size()
             ? text
             : text + Cat(kIndent, "and ", stacks.size() - shown, " more callers\n");
}

std::string AsText(const Group& group, size_t step, Lines& earlier) {
  std::set<int> ranks;
  std::vector<Stack> stacks;
  for (const Entry* entry : group) {
    ranks.insert(entry->steps[step].ranks.begin(), entry->steps[step].ranks.end());
    stacks.emplace_back(entry->steps[step]);
  }
  size_t common = stacks[0].callers.size();
  size_t deepest = 0;
  for (const Stack& stack : stacks) {
    common = std::min(common, stack.Shared(stacks[0]));
    deepest = std::max(deepest, stack.callers.size());
  }
  const std::string text =
      Headline(group[0]->steps[step], ranks) + Indented(stacks[0].Describe(common), earlier);
  return common == deepest ? text : text + Variants(group, step, stacks, common);
}

std::string AsText(const Group& group) {
  constexpr size_t kMostSteps = 16;
  const Entry& first = *group[0];
  int64_t count = 0;
  for (const Entry* entry : group) count += entry->count;
  std::string times = count > std::ssize(group) ? Cat(count, " times") : "";
  if (group.size() > 1) times = Cat(group.size(), " findings", times.empty() ? "" : ", ", times);
  std::string text = Line(Cat(first.Severity(), ": ", first.summary, " [", first.kind, "]",
                              times.empty() ? "" : Cat(" (", times, ")")));
  Lines earlier;
  for (size_t i = 0; i < std::min(first.steps.size(), kMostSteps); ++i)
    text += AsText(group, i, earlier);
  if (first.steps.size() > kMostSteps)
    text += Cat("  and ", first.steps.size() - kMostSteps, " more\n");
  return first.advice.empty() ? text : text + Line("  " + first.advice);
}

std::string Listed(std::string_view heading, const Lines& items, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most); ++i)
    text += Line(Cat("limpid: ", heading, items[i]));
  return items.size() <= most ? text
                              : text + Line(Cat("limpid: ", heading, items.size() - most,
                                                " more, which report files list"));
}

}  // namespace

std::string ShortName(std::string_view function) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  constexpr std::string_view kOperator = "operator";
  if (function.find('(') == std::string_view::npos && !function.ends_with('>'))
    return std::string(function);
  if (function.starts_with('<')) return std::string(function);  // Python's <module>.
  std::string name;
  int depth = 0;
  for (size_t i = 0; i < function.size(); ++i) {
    const std::string_view rest = function.substr(i);
    if (depth == 0 && rest.starts_with(kAnonymous)) {
      i += kAnonymous.size() - 1;
    } else if (depth == 0 && rest.starts_with(kOperator)) {
      return name.append(rest.substr(0, rest.find('(', kOperator.size() + 1)));
    } else if (rest[0] == '<' || rest[0] == '(' || rest[0] == '[') {
      ++depth;
    } else if (rest[0] == '>' || rest[0] == ')' || rest[0] == ']') {
      --depth;
    } else if (depth == 0 && rest[0] == ' ' &&
               function.find_first_of("(<", i) != std::string_view::npos) {
      name.clear();  // That was the result's type.
    } else if (depth == 0 && rest[0] == ' ') {
      break;
    } else if (depth == 0) {
      name += rest[0];
    }
  }
  return name;
}

std::string AsText(const Entry::Step& step) {
  Entry entry;
  entry.steps = {step};
  Lines earlier;
  return AsText({&entry}, 0, earlier);
}

std::vector<std::string> AsParagraphs(std::span<const Entry> entries) {
  std::vector<Group> groups;
  std::map<std::string, size_t> positions;
  for (const Entry& entry : entries) {
    std::string key = entry.kind + entry.Severity();
    for (const Entry::Step& step : entry.steps)
      key += Cat("\n", step.role, step.call,
                 step.frames.empty() ? entry.summary : step.Lead()->position);
    const auto [position, is_new] = positions.try_emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(&entry);
  }
  std::vector<std::string> paragraphs;
  paragraphs.reserve(groups.size());
  for (const Group& group : groups) paragraphs.push_back(AsText(group));
  return paragraphs;
}

std::string ClosingLines(const Report& report) {
  // One job of a suite uses little of the suite's baseline.
  const size_t most_unused = report.jobs.size() == 1 ? 5 : SIZE_MAX;
  return Listed("", report.hints, SIZE_MAX) +
         Listed("not checked: ", report.DescribeUnchecked(), SIZE_MAX) +
         Listed("unused ignore rule: ", report.unused_rules, most_unused) +
         Listed("unused baseline entry: ", report.unused_baseline, most_unused) +
         Line("limpid: " + report.Summary());
}

}  // namespace limpid::tools
