#include <filesystem>
#include <map>

#include "base/build.h"
#include "tools/report/json_text.h"

namespace limpid::tools {
namespace {

using namespace json;

constexpr std::string_view kRootId = "%SRCROOT%";

std::string One(const std::string& item) { return Cat("[", item, "]"); }

// In SARIF's messages, brackets make links and braces make placeholders.
std::string Message(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return Object({{"text", Quoted(escaped)}});
}

std::string Describe(const Entry::Step& step) {
  return std::string(
      Trim(Cat(step.role, " on ", DescribeRanks(step.ranks), " ", step.call, " ", step.detail)));
}

std::string Rule(const std::string& kind, const Entry& example) {
  const KindSpec* spec = FindKind(kind);
  const std::string_view advice = spec != nullptr ? spec->advice : example.advice;
  const std::string help =
      spec != nullptr ? Cat(advice, " For example: ", spec->example) : example.advice;
  return Object(
      {{"id", Quoted(kind)},
       {"name", Quoted(kind)},
       {"shortDescription", Message("MPI: " + kind)},
       {"fullDescription", Message(advice)},
       {"help", Message(help)},
       {"defaultConfiguration",
        Object({{"level", Quoted(spec == nullptr || spec->is_error ? "error" : "warning")}})}});
}

class Writer {
 public:
  explicit Writer(const std::string& source_root)
      : root_((std::filesystem::path(source_root) / "").lexically_normal()) {}

  std::string RootUri() const { return Quoted("file://" + PercentEncoded(root_)); }

  std::string Result(const Entry& entry, size_t rule) {
    std::vector<const Entry::Step*> placed;
    for (const Entry::Step& step : entry.steps) {
      if (!step.frames.empty()) placed.push_back(&step);
    }
    int id = 0;
    const auto location = [&](const Entry::Step* step) {
      return Object({{"id", Number(id++)},
                     {"message", Message(Describe(*step))},
                     {"physicalLocation", Place(Anchor(*step))}});
    };
    // Code scanning refuses a result without a place.
    const std::string first = placed.empty()
                                  ? Object({{"physicalLocation", Physical(root_ + ".", 1, "")}})
                                  : location(placed[0]);
    // Equal fingerprints would be one alert.
    const std::string fingerprint = entry.Fingerprint();
    const std::string unique = Quoted(Cat(fingerprint, ":", ++fingerprints_[fingerprint]));
    return Object(
        {{"ruleId", Quoted(entry.kind)},
         {"ruleIndex", Number(rule)},
         {"level", Quoted(entry.Severity())},
         {"message", Message(entry.summary)},
         {"occurrenceCount", Number(std::max<int64_t>(1, entry.count))},
         {"partialFingerprints",
          Object({{"primaryLocationLineHash", unique}, {"limpid/v1", unique}})},
         {"locations", One(first)},
         {"relatedLocations",
          Array(std::span(placed).subspan(placed.empty() ? 0 : 1), location, 4)},
         {"stacks", Array(
                        placed, [&](const Entry::Step* step) { return Stack(*step); }, 4)},
         {"properties", Object({{"ranks", Array(entry.Ranks(), Number)}})}},
        ",\n   ");
  }

 private:
  static std::string Normal(const std::string& path) {
    return std::filesystem::path(path).lexically_normal();
  }

  // The innermost frame that the repository has.
  const StackFrame& Anchor(const Entry::Step& step) const {
    for (const auto& frame : step.frames) {
      if (frame->is_own && Normal(frame->file).starts_with(root_)) return *frame;
    }
    return *step.Lead();
  }

  std::string Physical(const std::string& path, int line, const std::string& source) const {
    const bool is_inside = path.starts_with(root_) || !path.starts_with('/');
    const std::string uri = PercentEncoded(path.substr(path.starts_with(root_) ? root_.size() : 0));
    return Object(
        {{"artifactLocation", Object({{"uri", Quoted(is_inside ? uri : "file://" + uri)},
                                      {"uriBaseId", is_inside ? Quoted(kRootId) : ""}})},
         {"region",
          Object({{"startLine", Number(std::max(1, line))},
                  {"snippet", source.empty() ? "" : Object({{"text", Quoted(source)}})}})}});
  }

  const std::string& Place(const StackFrame& frame) {
    std::string& place = places_[&frame];
    if (place.empty())
      place = Physical(Normal(frame.file.empty() ? frame.code.module : frame.file), frame.line,
                       frame.source);
    return place;
  }

  std::string Stack(const Entry::Step& step) {
    const auto write = [&](const auto& frame) {
      return Object(
          {{"location", Object({{"message", Message(frame->function)},
                                {"physicalLocation", frame->file.empty() ? "" : Place(*frame)}})},
           {"module", Quoted(frame->code.module)}});
    };
    return Object({{"message", Message(Describe(step))}, {"frames", Array(step.frames, write, 6)}});
  }

  const std::string root_;  // It ends with "/".
  std::map<const StackFrame*, std::string> places_;
  std::map<std::string, int> fingerprints_;
};

std::string Invocation(const Report& report) {
  std::vector<std::string> notes;
  const auto add = [&](const char* level, const char* heading,
                       const std::vector<std::string>& lines) {
    for (const std::string& line : lines)
      notes.push_back(Object({{"level", Quoted(level)}, {"message", Message(heading + line)}}));
  };
  add("error", "", report.DescribeFailures());
  add("warning", "not checked: ", report.DescribeUnchecked());
  add("note", "unused ignore rule: ", report.unused_rules);
  add("note", "unused baseline entry: ", report.unused_baseline);
  return Object({{"executionSuccessful", Bool(report.IsComplete())},
                 {"toolExecutionNotifications", Array(notes, std::identity(), 2)}});
}

}  // namespace

std::string AsSarif(const Report& report, const std::string& source_root) {
  Writer writer(source_root);
  std::vector<std::string> rules;
  std::map<std::string, size_t> rule_of_kind;
  const std::string results = Array(
      report.entries,
      [&](const Entry& entry) {
        const auto [rule, is_new] = rule_of_kind.try_emplace(entry.kind, rules.size());
        if (is_new) rules.push_back(Rule(entry.kind, entry));
        return writer.Result(entry, rule->second);
      },
      2);
  const std::string driver = Object({{"name", Quoted("Limpid")},
                                     {"version", Quoted(kVersion)},
                                     {"rules", Array(rules, std::identity(), 2)}});
  const std::string run =
      Object({{"tool", Object({{"driver", driver}})},
              {"originalUriBaseIds", Object({{kRootId, Object({{"uri", writer.RootUri()}})}})},
              {"invocations", One(Invocation(report))},
              {"results", results}},
             ",\n ");
  return Object({{"version", Quoted("2.1.0")},
                 {"$schema", Quoted("https://json.schemastore.org/sarif-2.1.0.json")},
                 {"runs", One(run)}},
                ",\n ") +
         "\n";
}

}  // namespace limpid::tools
