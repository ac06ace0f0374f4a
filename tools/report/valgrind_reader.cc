#include "tools/report/valgrind_reader.h"

#include <algorithm>
#include <charconv>
#include <pugixml.hpp>

#include "diag/stack_depot.h"
#include "tools/report/valgrind_kinds.h"
#include "tools/report/valgrind_limits.h"

namespace limpid::tools {
namespace {

using Type = ErrorNote::Type;

bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// How many of their innermost frames are the same.
size_t CommonDepth(const Frames& a, const Frames& b) {
  const auto is_same = [](const auto& one, const auto& other) { return one->IsSameAs(*other); };
  return std::ranges::mismatch(a, b, is_same).in1 - a.begin();
}

std::string RoleOf(std::string_view remark) {
  if (Has(remark, "free'd")) return "freed";
  return Has(remark, "created by") ? "created" : "allocated";
}

// "Address 0x1 is 4 bytes inside a buffer of size 8 client-defined" without its ends.
std::string Shortened(std::string_view remark) {
  if (Has(remark, " is ")) remark.remove_prefix(remark.find(" is ") + 4);
  return Cat("(", remark.substr(0, remark.find(" client-defined")), ")");
}

}  // namespace

// What Valgrind adds to an error: a sentence, and maybe a stack.
struct ValgrindReader::Remark {
  std::string_view text;
  pugi::xml_node stack;
};

// Each element on its own, since a rank that was killed leaves no whole document.
void ValgrindReader::Add(std::string_view xml) {
  constexpr std::array kNames{"error", "clientmsg", "errorcounts", "fatal_signal"};
  unread_ += xml;
  size_t done = 0;
  while ((done = std::min(unread_.find('<', done), unread_.size())) != unread_.size()) {
    const size_t name_end = unread_.find('>', done);
    if (name_end == std::string::npos) break;
    const std::string name = unread_.substr(done + 1, name_end - done - 1);
    if (std::ranges::count(kNames, name) == 0) {
      done = name_end;
      continue;
    }
    const size_t closing = unread_.find(Cat("</", name, ">"), done);
    if (closing == std::string::npos) break;
    const size_t end = closing + name.size() + 3;
    pugi::xml_document element;
    if (element.load_buffer(&unread_[done], end - done)) {
      OnElement(element.first_child());
    } else if (name == "error") {
      ready_.emplace_back(Kind::kMemoryError,
                          "Valgrind reported an error in damaged XML; plain valgrind shows it");
      ready_.back().steps.push_back({"ran", {rank_}, "", "", {}});
    }
    done = end;
  }
  unread_.erase(0, done);
}

std::vector<Entry> ValgrindReader::Take(bool is_at_end) {
  for (const auto& [thread, ids] :
       is_at_end ? std::exchange(awaiting_, {}) : decltype(awaiting_)()) {
    for (const std::string& id : ids) ready_.push_back(errors_[id]);
  }
  return std::exchange(ready_, {});
}

void ValgrindReader::OnElement(const pugi::xml_node& element) {
  const std::string_view name = element.name();
  if (name == "error") OnError(element);
  if (name == "errorcounts") OnCounts(element);
  if (name == "clientmsg")
    OnNote(element.child("tid").text().as_int(), Trim(element.child_value("text")));
  const std::string_view signal = element.child_value("signame");
  if (name != "fatal_signal" || signal == "SIGTERM" || signal == "SIGINT" || signal == "SIGHUP")
    return;
  ready_.emplace_back(Kind::kCrash, Cat("the program was killed by ", signal));
  if (signal == "SIGILL") ready_.back().advice = kCureForUnknownInstruction;
  ready_.back().steps.push_back(ReadStack(element.child("stack"), "crashed"));
}

void ValgrindReader::OnNote(int thread, std::string_view text) {
  const PmiMessage message{std::string(text)};
  if (message.command() != ErrorNote::kCommand) return;  // The program may print too.
  ErrorNote raw = ErrorNote::Decode(message);
  for (Finding::Step& step : raw.finding.steps) step.site.rank += first_rank_;
  Note note{raw.type, resolver_.Resolve(raw.finding), raw.finding.doubt};
  has_loaded_limpid_ = true;
  has_joined_ = has_joined_ || raw.type == Type::kJoined;
  if (raw.type == Type::kTracing) {
    interpreter_ = raw.finding.summary;
    awaiting_[thread];
  } else if (raw.type == Type::kScript) {
    OnScript(thread,
             resolver_.Resolve(Finding::Step{"", {rank_, StackDepot::Get().Decode(raw.script)}}));
  } else if (raw.type == Type::kBlock && !note.entry.steps.empty()) {
    blocks_[raw.number] = std::move(note.entry);
  } else if ((raw.type == Type::kReceived || raw.type == Type::kUpdated) &&
             !note.entry.steps.empty()) {
    sources_.push_back(std::move(note));
  } else if (raw.type == Type::kMarker || !note.entry.steps.empty()) {
    announced_ = std::move(note);
  }
}

void ValgrindReader::OnScript(int thread, const Entry::Step& script) {
  for (const std::string& id : std::exchange(awaiting_[thread], {})) {
    Frames& frames = errors_[id].steps[0].frames;
    const auto is_interpreters = [&](const auto& frame) {
      return BaseName(frame->code.module) == BaseName(interpreter_);
    };
    // As in the library's own stacks, but for the innermost.
    const auto first =
        std::find_if(frames.begin() + (frames.empty() ? 0 : 1), frames.end(), is_interpreters);
    const auto rest = frames.insert(first, script.frames.begin(), script.frames.end());
    frames.erase(std::remove_if(rest, frames.end(), is_interpreters), frames.end());
    ready_.push_back(errors_[id]);
  }
}

void ValgrindReader::OnError(const pugi::xml_node& error) {
  const std::string_view kind = error.child_value("kind");
  const std::optional<Note> note =
      kind == "ClientCheck" ? std::exchange(announced_, std::nullopt) : std::nullopt;
  if (note && note->type == Type::kMarker) return;
  Entry entry = ReadError(error, note && note->type == Type::kDemand ? &*note : nullptr);
  if (note && note->type == Type::kWhereFreed) {
    // The finding itself comes from the rank, and this merges with it.
    Entry& finding = ready_.emplace_back(note->entry);
    finding.count = 0;
    for (const Entry::Step& step : entry.steps) {
      if (step.role == "freed") finding.steps.push_back(step);
    }
    return;
  }
  const auto stack = error.child("stack").children("frame");
  constexpr int kComparedFrames = 4;
  entry.may_hide_callers = !note && std::distance(stack.begin(), stack.end()) > kComparedFrames;
  const std::string id = error.child_value("unique");
  errors_[id] = entry;
  entry.may_hide_callers = false;  // Unless it repeats.
  const auto thread = awaiting_.find(error.child("tid").text().as_int());
  if (thread == awaiting_.end() || note || entry.Is(Kind::kLeak)) {
    ready_.push_back(std::move(entry));
  } else {
    thread->second.push_back(id);
  }
}

void ValgrindReader::OnCounts(const pugi::xml_node& counts) {
  for (const pugi::xml_node& pair : counts.children("pair")) {
    const auto error = errors_.find(pair.child_value("unique"));
    const int64_t count = pair.child("count").text().as_llong();
    if (error == errors_.end() || count <= 1) continue;
    ready_.push_back(error->second);
    ready_.back().count = count - 1;
  }
}

Entry::Step ValgrindReader::ReadStack(const pugi::xml_node& stack, std::string role) const {
  Entry::Step step{std::move(role), {rank_}, "", "", {}};
  for (const pugi::xml_node& frame : stack.children("frame")) {
    const std::string function = frame.child_value("fn");
    const std::string_view name = frame.child_value("file");
    const std::string_view directory = frame.child_value("dir");
    const std::string file = name.empty() || directory.empty() || name[0] == '/'
                                 ? std::string(name)
                                 : Cat(directory, "/", name);
    const SourceLocation location{function.empty() ? "?" : ReadableName(function, file),
                                  file,
                                  frame.child("line").text().as_int(),
                                  {frame.child_value("obj"), frame.child("ip").text().as_ullong()},
                                  true};
    if (function == "(below main)" ||
        !resolver_.AddFrame(step, resolver_.MakeFrame(location), true))
      break;
  }
  if (step.frames.empty()) step.call.clear();
  return step;
}

Entry ValgrindReader::ReadError(const pugi::xml_node& error, const Note* demand) const {
  std::vector<Remark> remarks;
  for (const pugi::xml_node& node : error.children()) {
    const std::string_view name = node.name();
    if (name == "auxwhat") remarks.push_back({node.child_value(), {}});
    if (name == "stack" && !remarks.empty()) remarks.back().stack = node;
  }
  const std::string_view kind = error.child_value("kind");
  const std::string_view what = error.child("xwhat").empty()
                                    ? error.child_value("what")
                                    : error.child("xwhat").child_value("text");
  Entry::Step first =
      ReadStack(error.child("stack"), kind.starts_with("Leak_") ? "allocated" : "used");
  if (demand != nullptr && !demand->entry.steps[0].frames.empty()) first = demand->entry.steps[0];
  Entry entry = EntryForValgrindError(kind, what, first, demand != nullptr ? demand->doubt : "");
  entry.steps.push_back(std::move(first));
  for (const Remark& remark : remarks) {
    if (ReadGuard(error, remark, entry)) continue;
    if (remark.text.starts_with("Address")) entry.steps[0].detail = Shortened(remark.text);
    Entry::Step step = ReadStack(remark.stack, RoleOf(remark.text));
    if (Has(remark.text, "created by a client request")) {
      AddSources(remark, std::move(step), entry);
    } else if (!step.frames.empty()) {
      entry.steps.push_back(std::move(step));
    }
  }
  for (Entry::Step& step : std::span(entry.steps).subspan(1)) step.is_aside = true;
  return entry;
}

// Returns whether the remark names a block of the library's.
bool ValgrindReader::ReadGuard(const pugi::xml_node& error, const Remark& remark,
                               Entry& entry) const {
  const size_t name = remark.text.find(ErrorNote::kBlockWord);
  if (name == std::string_view::npos) return false;
  const std::vector<std::string_view> words = Split(remark.text.substr(name), ' ');
  const auto number = [&](size_t i) {
    return i < words.size() ? ParseInteger(words[i]).value_or(-1) : -1;
  };
  const auto block = blocks_.find(number(1));
  const std::string_view digits = remark.text.substr(remark.text.find('x') + 1);
  int64_t address = 0;
  std::from_chars(digits.begin(), digits.end(), address, 16);
  const std::string_view what = error.child_value("what");
  const GuardedAccess access{std::string_view(error.child_value("kind")) == "InvalidWrite",
                             ParseInteger(what.substr(what.rfind(' ') + 1)).value_or(1),
                             address - number(2), number(3), number(4)};
  if (block == blocks_.end() || Has(what, "ninitialised") || entry.Is(Kind::kLeak) ||
      !access.Touches())
    return true;
  Entry::Step used = std::move(entry.steps[0]);
  entry = EntryForGuardedAccess(block->second, access);
  used.detail = access.Describe();
  entry.steps = {std::move(used), block->second.steps[0]};
  return true;
}

// The library has made the origin, where the undefined bytes came from another rank.
void ValgrindReader::AddSources(const Remark& remark, Entry::Step origin, Entry& entry) const {
  const bool is_update =
      std::ranges::any_of(remark.stack.children("frame"), [](const pugi::xml_node& frame) {
        return std::ranges::any_of(ErrorNote::kUpdateFunctions, [&](const char* function) {
          return Has(frame.child_value("fn"), function);
        });
      });
  const auto fit = [&](const Note& note) -> size_t {
    if (is_update) return note.type == Type::kUpdated ? 1 : 0;
    return note.type == Type::kReceived ? CommonDepth(note.entry.steps[0].frames, origin.frames)
                                        : 0;
  };
  size_t best = 0;
  for (const Note& note : sources_) best = std::max(best, fit(note));
  if (best == 0) {
    if (!origin.frames.empty()) entry.steps.push_back(std::move(origin));
    return;
  }
  const auto candidates = std::ranges::count(sources_, best, fit);
  for (const Note& note : sources_) {
    if (fit(note) != best) continue;
    for (Entry::Step step : note.entry.steps) {
      if (candidates > 1 && step.role == "sent" && step.detail.empty())
        step.detail = "(one of the possible sources)";
      entry.AddOrJoin(std::move(step));
    }
  }
  if (entry.Is(Kind::kUndefinedValue))
    entry.summary = "a value that another rank never set is used";
}

}  // namespace limpid::tools
