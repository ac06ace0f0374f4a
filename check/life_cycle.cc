// A rank must prove that it is checked, and end by MPI_Finalize. The launcher judges that, since a
// rank may end without a word; these are the stacks that it needs.

#include <cstdlib>

#include "diag/crash.h"
#include "diag/debug/reporter.h"
#include "diag/stack_depot.h"
#include "job/last_words.h"
#include "memchecker/error_notes.h"
#include "mpi/events/calls.h"

namespace limpid::check {
namespace {

using namespace mpi;

void Tell(std::string_view command, StackId stack) {
  if (IsGathered())
    TellLastWords(Cat("cmd=", command, Finding{{}, "", {{"", SiteOf(stack)}}}.Encode(), "\n"));
}

bool is_running = false;
[[gnu::init_priority(201)]] std::vector<CodeAddress> callers_of_exit;

// By the time of this library's destructors, a frame without unwinding rules hides them.
void NoteCallersOfExit() {
  if (is_running) callers_of_exit = AllFrames();
}

void OnStart() {
  if (!IsGathered()) return;
  [[maybe_unused]] static const int kRegistration = std::atexit(NoteCallersOfExit);
  is_running = true;
  Tell(Finding::kStartedCommand, CurrentStack());
  memchecker::WriteNoteOnce({ErrorNote::Type::kJoined});
  ReportCrashesOfFortran();
}

void OnExit() {
  SendRepeatCounts();
  if (IsGathered()) Tell(Finding::kExitingCommand, StackDepot::Get().Intern("", callers_of_exit));
}

void OnAbort(int code, events::Obituary& obituary) {
  if (!IsGathered()) return;
  Report({Kind::kAbort,
          Cat("the program called MPI_Abort with code ", code),
          {{"called", Here()}},
          code == 0 ? "With the code 0, it may be meant as a normal end." : ""});
  obituary.is_reported = true;
}

// A rank may fail before MPI_Init.
[[gnu::constructor]] void Subscribe() {
  FindListenerForLastWords();
  if (HasListenerForLastWords()) ReportStackOnSignal();
  if (IsGathered()) ReportCrashes();
  events::library_started.Subscribe(OnStart);
  events::library_stopping.Subscribe([] { is_running = false; });
  events::exiting_while_running.Subscribe(OnExit);
  events::aborting.Subscribe(OnAbort);
  events::leaving_job.Subscribe(SendRepeatCounts);
}

}  // namespace
}  // namespace limpid::check
