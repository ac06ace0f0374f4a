#include "mpi/io/shared_pointer.h"

#include <map>

#include "btl/debug/recorder.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::io {
namespace {

struct Letter {
  pml::Context key;
  uint64_t ticket;
  Count value;
};

}  // namespace

class SharedPointer::Keeper final : public Service, btl::Listener {
 public:
  Keeper() {
    if constexpr (kChecked) {
      btl::Recorder::Name(
          {{btl::tags::kPointerQuestion, "io.question"}, {btl::tags::kPointerAnswer, "io.answer"}});
    }
    for (const btl::Tag tag : {btl::tags::kPointerQuestion, btl::tags::kPointerAnswer})
      runtime().network.Listen(tag, this);
  }

  Count Ask(int owner, pml::Context key, Count amount) {
    const uint64_t ticket = ++tickets_;
    runtime().network.endpoint(owner).Send(btl::tags::kPointerQuestion,
                                           Letter{key, ticket, amount});
    WaitUntil([&] { return answers_.contains(ticket); });
    return answers_.extract(ticket).mapped();
  }

  std::map<pml::Context, Count> pointers;

 private:
  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override {
    auto letter = btl::Reader(fragment).Read<Letter>();
    if (tag == btl::tags::kPointerAnswer) {
      answers_[letter.ticket] = letter.value;
      return;
    }
    if (!pointers.contains(letter.key))
      Fail("rank ", source, " asked for the pointer of a file that is not open here");
    Count& pointer = pointers[letter.key];
    letter.value = std::exchange(pointer, CheckedSum(pointer, letter.value));
    runtime().network.endpoint(source).Send(btl::tags::kPointerAnswer, letter);
  }

  uint64_t tickets_ = 0;
  std::map<uint64_t, Count> answers_;
};

SharedPointer::SharedPointer(const Communicator& comm)
    : keeper_(runtime().service<Keeper>()), key_(comm.context()), owner_(comm.group().Process(0)) {
  if (comm.rank() != 0) return;
  Set(0);
  if (comm.size() > 1) runtime().progress.StartHelper();
}

SharedPointer::~SharedPointer() { keeper_.pointers.erase(key_); }

Count SharedPointer::FetchAndAdd(Count amount) const {
  if (owner_ != runtime().job.rank()) return keeper_.Ask(owner_, key_, amount);
  Count& pointer = keeper_.pointers[key_];
  return std::exchange(pointer, CheckedSum(pointer, amount));
}

void SharedPointer::Set(Count value) const { keeper_.pointers[key_] = value; }

void SharedPointer::StartKeeper() { runtime().service<Keeper>(); }

}  // namespace limpid::mpi::io
