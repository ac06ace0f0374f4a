#include "tools/mpiexec/checking/collector.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/error.h"
#include "tools/common/words.h"
#include "tools/report/valgrind_errors.h"

namespace limpid::tools {
namespace {

using Renderer = std::string (*)(const Report&);

Renderer RendererFor(const std::string& path) {
  const std::string name = Lowercase(path);
  if (name.ends_with(".json")) return AsJson;
  if (name.ends_with(".sarif")) return AsSarif;
  if (name.ends_with(".html")) return AsHtml;
  Fail("--report needs a name that ends in .json, .sarif or .html, not '", path, "'");
}

Descriptor OpenReport(const std::string& path, int flags) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666));
  if (!file.is_open()) FailWithErrno(Cat("write the report ", path));
  return file;
}

// Valgrind knows where a block was freed; the library knows which operation still needed it.
void AddWhereFreed(const Entry& freed, int rank, Report& report) {
  for (Entry& entry : report.entries) {
    const bool fits =
        (entry.kind == "buffer-freed" || entry.kind == "window-freed") &&
        entry.steps[0].ranks.contains(rank) &&
        (entry.kind == "window-freed" || entry.steps[1].IsAtSamePlaceAs(freed.steps[0]));
    if (!fits || freed.steps.size() < 2 || freed.steps[1].role != "freed") continue;
    if (entry.steps.back().role != "freed") entry.steps.push_back(freed.steps[1]);
    entry.steps.back().ranks.insert(rank);
  }
}

// A wait is taken to be as short as the doubt about its clock allows, so no overlap is made up.
WaitState Translated(WaitState state, int first, const Cluster::ClockOffset& clock) {
  state.began += clock.most;
  state.observed += clock.least;
  state.site.rank += first;
  for (std::vector<int>& need : state.needs) {
    for (int& rank : need) rank += first;
  }
  for (WaitState::Traffic& traffic : state.traffic) traffic.peer += first;
  return state;
}

bool MayConcernFortranCopy(const Entry& entry) {
  if (entry.kind != "buffer-freed" && entry.kind != "buffer-changed" &&
      entry.kind != "pending-buffer-access")
    return false;
  return std::ranges::any_of(entry.steps, [](const Entry::Step& step) {
    const std::string file = step.frames.empty() ? "" : Lowercase(step.frames[0].file);
    return file.substr(file.rfind('.') + 1).starts_with('f');
  });
}

bool LacksSourceLines(const Entry& entry) {
  return std::ranges::any_of(entry.steps, [](const Entry::Step& step) {
    return !step.frames.empty() && step.frames[0].file.empty();
  });
}

}  // namespace

Collector::Collector(const Options& options, const Plan& plan) : options_(options), plan_(plan) {
  for (const std::string& path : options.ignore_files) ignore_list_.Read(path);
  for (const std::string& path : options.report_files) {
    RendererFor(path);
    OpenReport(path, 0);
  }
  for (const Program& program : options.programs)
    report_.command += (report_.command.empty() ? "" : " : ") + ShellLine(program.command);
}

bool Collector::Take(int rank, const Origin& origin, const PmiMessage& message) {
  if (message.command() == WaitState::kCommand) {
    if (origin.clock)
      waits_.Update(rank, Translated(WaitState::Decode(message), origin.first_rank, *origin.clock));
    waits_changed_ = true;
    return true;
  }
  if (message.command() != Finding::kCommand) return false;
  Finding finding = Finding::Decode(message);
  for (Finding::Step& step : finding.steps) step.site.rank += origin.first_rank;
  if (finding.steps.empty()) Fail("it sent a finding without a place");
  Entry entry = Entry::Resolve(finding, symbolizer_);
  entry.count = message.Number("repeats").value_or(1);
  if (finding.severity != Finding::Severity::kNote) {
    Add(std::move(entry));
    return true;
  }
  const auto is_same = [&](const Entry& note) {
    return note.kind == entry.kind && note.steps[0].Place() == entry.steps[0].Place() &&
           note.steps.back().Place() == entry.steps.back().Place() &&
           note.steps.back().ranks == entry.steps.back().ranks;
  };
  if (std::ranges::none_of(notes_[rank], is_same)) notes_[rank].push_back(std::move(entry));
  return true;
}

void Collector::Add(Entry entry) {
  if (ignore_list_.Covers(entry)) {
    ignored_.Add(std::move(entry));
    return;
  }
  const size_t known = report_.entries.size();
  report_.Add(std::move(entry));
  if (!plan_.gathers && report_.entries.size() != known)
    urgent_text_ += "limpid: " + AsText(report_.entries.back(), sources_);
}

bool Collector::FindDeadlock() {
  if (!std::exchange(waits_changed_, false)) return false;
  const std::optional<WaitGraph::Deadlock> deadlock = waits_.FindDeadlock();
  if (!deadlock) return false;
  Entry entry;
  entry.kind = "deadlock";
  entry.summary = Cat(DescribeRanks(deadlock->ranks), deadlock->ranks.size() == 1 ? " is" : " are",
                      " deadlocked");
  entry.advice = "Each waits for something that only a waiting rank could do. The job was ended.";
  for (const int rank : deadlock->ranks) {
    const WaitState& state = waits_.states().at(rank);
    Entry::Step step = Entry::Resolve({"waits", state.site, state.purpose}, symbolizer_);
    for (const std::string& line : state.queues) {
      if (line.starts_with("unreceived")) step.detail += "; has an " + line;
    }
    const auto alike = std::ranges::find_if(entry.steps, [&](const Entry::Step& other) {
      return other.Place() == step.Place() && other.detail == step.detail;
    });
    if (alike == entry.steps.end()) {
      entry.steps.push_back(std::move(step));
    } else {
      alike->ranks.insert(rank);
    }
  }
  entry.waits_for = deadlock->edges;
  Add(std::move(entry));
  return true;
}

std::string Collector::DescribeWaits() {
  constexpr int64_t kFresh = kSecond;  // A waiting rank reports several times in this time.
  if (!plan_.order.is_debug)
    return "limpid: only a job with --check, --memcheck or Valgrind can tell what its ranks wait "
           "for\n";
  std::string text;
  for (int rank = 0; rank < report_.ranks; ++rank) {
    const auto found = waits_.states().find(rank);
    if (found == waits_.states().end() || Now() - found->second.observed > kFresh) {
      text += Cat("limpid: rank ", rank, " is not waiting in MPI\n");
      continue;
    }
    const WaitState& state = found->second;
    text += Cat("limpid: rank ", rank, " has waited ", (Now() - state.began) / kSecond, " s in ",
                state.site.call, " at ", symbolizer_.Resolve(state.site.code).Brief(), " ",
                state.purpose, "\n");
    for (const std::string& line : state.queues) text += Cat("    ", line, "\n");
  }
  return text;
}

void Collector::AddValgrindOutput(int rank, const std::string& xml, bool reached_finalize) {
  for (Entry& entry : ReadValgrindErrors(xml, rank, notes_[rank])) {
    if (entry.kind == kWhereFreed) {
      AddWhereFreed(entry, rank, report_);
    } else if (entry.kind != "leak" ||
               reached_finalize) {  // A rank that was cut short could not free.
      Add(std::move(entry));
    }
  }
}

std::string Collector::Finish(int& status) {
  if (!plan_.gathers) return "";
  std::vector<Entry> errors_first;
  for (const bool errors : {true, false}) {
    std::ranges::copy_if(report_.entries, std::back_inserter(errors_first),
                         [&](const Entry& entry) { return entry.is_error == errors; });
  }
  report_.entries = std::move(errors_first);
  report_.job_status = status;
  report_.ignored = std::ssize(ignored_.entries);
  if (std::ranges::any_of(report_.entries, LacksSourceLines))
    report_.hints.emplace_back("compile with -g to see source lines here");
  if (std::ranges::any_of(report_.entries, MayConcernFortranCopy)) {
    report_.hints.emplace_back(
        "with mpif.h or the module mpi, the compiler passes an array section or an expression as a "
        "copy "
        "that is gone after the call; give nonblocking calls contiguous variables, or use mpi_f08");
  }
  const bool fails =
      report_.Count(true) != 0 || (options_.warnings_fail && report_.Count(false) != 0);
  if (status == 0 && fails) status = 1;
  std::string text;
  for (const std::string& path : options_.report_files) {
    try {
      if (!WriteAll(OpenReport(path, O_TRUNC).get(), RendererFor(path)(report_)))
        FailWithErrno(Cat("write the report ", path));
    } catch (const Failure& failure) {
      text += Cat("limpid: ", failure.what(), "\n");
      if (status == 0) status = 1;
    }
  }
  return options_.memcheck || !report_.entries.empty() ? text + AsText(report_) : text;
}

}  // namespace limpid::tools
