// What tools/gdb/limpid.py calls: the debug library has no types for gdb to follow.

#include "btl/debug/instruments.h"
#include "diag/stack_depot.h"
#include "diag/symbolizer.h"
#include "mpi/p2p/request.h"
#include "mpi/runtime/runtime.h"
#include "osc/window.h"

namespace limpid::check {
namespace {

using namespace mpi;
using osc::Window;

std::string Origin(const Object& object) {
  if (object.is_predefined()) return "";
  const auto& [call, frames] = StackDepot::Get().stack(*object.event_mark);
  if (frames.empty()) return "";
  return Cat(", from ", call, " at ",
             Symbolizer().Resolve(StackDepot::Get().frame(frames[0]))[0].Brief());
}

std::string Describe(const Request& request) {
  if (!request.is_active()) return "inactive";
  if (request.IsDone()) return "complete";
  WaitState wait;
  request.DescribeWait(wait);
  return wait.purpose.empty() ? "pending" : "waiting " + wait.purpose;
}

std::string Describe(const Datatype& type) {
  return Cat(type.Describe(), ", size ", type.size(), ", extent ", type.extent(),
             type.committed ? "" : ", not committed");
}

std::string Describe(const Communicator& comm) {
  return Cat(comm.Describe(), ", rank ", comm.rank(), " of ", comm.size());
}

std::string Describe(const Window& window) {
  return Cat(window.Describe(), ", ", Plural(window.memory.part(window.comm().rank()).size, "byte"),
             " here, engine ", window.engine().name(), ", ", window.epochs.Describe());
}

template <class T>
std::string DescribeHandle(uintptr_t handle) {
  if (handle == T::handles.kind().null_value) return T::handles.kind().null_name;
  const T* object = Find<T>(HandleCast<typename T::Handle>(handle));
  return object == nullptr ? "invalid or freed" : Describe(*object) + Origin(*object);
}

std::string Answer(std::string_view question, uintptr_t handle) {
  if (!Runtime::is_running) return "MPI is not running";
  if (question == "Request") return DescribeHandle<Request>(handle);
  if (question == "Datatype") return DescribeHandle<Datatype>(handle);
  if (question == "Comm") return DescribeHandle<Communicator>(handle);
  if (question == "Win") return DescribeHandle<Window>(handle);
  std::string lines;
  if (question == "queues") {
    const pml::Matcher& matcher = runtime().receiver.matcher();
    for (const std::string& line : matcher.DescribePosted()) lines += line + "\n";
    for (const std::string& line : matcher.DescribeUnexpected()) lines += line + "\n";
  } else if (question == "epochs") {
    for (const Object* window : Window::handles.Published())
      lines += DescribeHandle<Window>(HandleTable::HandleOf(*window)) + "\n";
  } else {
    btl::Instruments::Get().recorder.ForLastEvents(
        [&](const TraceEvent& event) { lines += event.Describe() + "\n"; });
  }
  return lines.empty() ? "none" : lines.substr(0, lines.size() - 1);
}

}  // namespace

// The questions are numbered, since gdb needs malloc to pass a string. It takes no lock: all
// threads stand still.
extern "C" [[gnu::used, gnu::retain]] const char* LimpidAnswer(unsigned question,
                                                               uintptr_t handle) {
  constexpr std::array kQuestions{"Request", "Datatype", "Comm",     "Win",
                                  "queues",  "epochs",   "fragments"};
  static std::string answer;
  answer = Answer(kQuestions.at(question), handle);
  return answer.c_str();
}

}  // namespace limpid::check
