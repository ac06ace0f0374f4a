// A rank that sends itself one fragment. The argument names the fault of its handler, if any.

#include <array>
#include <string_view>

#include "btl/debug/recorder.h"
#include "btl/network.h"
#include "diag/call_site.h"

namespace limpid::btl {
namespace {

constexpr Tag kTag = 30;

struct Question {
  uint32_t number;
  uint32_t flags;
};

class Handler final : public Listener {
 public:
  Handler(Network& network, std::string_view fault) : network_(network), fault_(fault) {}

  void OnFragment(int /*source*/, Tag /*tag*/, ConstBytes fragment) override {
    kept = fragment;
    sum = Reader(fragment).Read<Question>().number;
    if (fault_ == "overrun")
      sum = static_cast<uint32_t>(*(fragment.data() + fragment.size()));  // [overrun]
    alignas(Fragment) std::array<std::byte, sizeof(Fragment)> room;
    Fragment& copy = *new (room.data()) Fragment(network_.pool(), fragment.size());
    CopyBytes(copy.data(), fragment);
    if (fault_ != "leak") copy.~Fragment();   // [copied]
    if (fault_ == "twice") copy.~Fragment();  // [twice]
  }

  ConstBytes kept;
  volatile uint32_t sum = 0;

 private:
  Network& network_;
  std::string_view fault_;
};

int Run(std::string_view fault) {
  current_call = {"MPI_Example", __builtin_return_address(0), nullptr};
  const Parameters parameters;
  Job job;
  Network network(job, parameters);
  Handler handler(network, fault);
  network.Listen(kTag, &handler);
  Recorder::Name({{kTag, "test.question"}});
  const auto question = std::make_unique_for_overwrite<Question>();
  question->number = 7;
  if (fault != "unset") question->flags = 0;
  network.endpoint(0).Send(kTag, *question);  // [unset]
  network.Poll();
  const bool has_come = handler.sum == 7;
  if (fault == "keep") handler.sum = static_cast<uint32_t>(handler.kept[0]);  // [keep]
  return has_come ? 0 : 1;
}

}  // namespace
}  // namespace limpid::btl

int main(int argc, char** argv) { return limpid::btl::Run(argc > 1 ? argv[1] : ""); }
