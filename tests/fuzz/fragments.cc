// A series of fragments, each after its tag and length, for a rank of the debug build that has a
// window, a Get, a send and two receives under way.

#include <algorithm>

#include "btl/debug/recorder.h"
#include "check/rma/notes.h"
#include "memchecker/address_sanitizer.h"
#include "mpi/datatype/layout_description.h"
#include "mpi/datatype/predefined.h"
#include "mpi/dynamic/ports.h"
#include "mpi/io/shared_pointer.h"
#include "mpi/runtime/runtime.h"
#include "osc/frag/fragment_engine.h"
#include "tests/fuzz/target.h"

namespace limpid::fuzz {
namespace {

namespace pml = mpi::pml;

constexpr size_t kSize = 12'000;

// AddressSanitizer sees any access to its margins. Without that, they show a write.
class GuardedMemory : Pinned {
 public:
  GuardedMemory() {
    if (__asan_poison_memory_region == nullptr) return;
    __asan_poison_memory_region(all_.data(), kMargin);
    __asan_poison_memory_region(all_.data() + kMargin + kSize, kMargin);
  }
  ~GuardedMemory() {
    if (__asan_poison_memory_region != nullptr) return;
    const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
    Require(std::ranges::all_of(Bytes(all_).first(kMargin), is_zero) &&
                std::ranges::all_of(Bytes(all_).last(kMargin), is_zero),
            "nothing is written outside a buffer");
  }
  Bytes bytes() { return Bytes(all_).subspan(kMargin, kSize); }

 private:
  static constexpr size_t kMargin = 512;
  std::vector<std::byte> all_{kSize + 2 * kMargin};
};

struct Library : Pinned {
  Library() {
    mpi::Runtime::instance = &runtime;
    [[maybe_unused]] static const bool has_types = (mpi::CreatePredefinedDatatypes(), true);
  }
  ~Library() { runtime.StopServices(); }

  mpi::Runtime runtime{{}};
};

uint32_t FirstId() {
  int item = 0;
  return SlotTable<int>().Insert(&item);
}

template <class... Parts>
std::string Fragment(btl::Tag tag, const Parts&... parts) {
  const std::string body = Joined(parts...);
  return Joined(tag, static_cast<uint16_t>(body.size()), body);
}

void Deliver(btl::Network& network, btl::Reader reader) {
  while (!reader.empty()) {
    const auto tag = reader.Read<btl::Tag>();
    const ByteArray fragment(reader.Take(reader.Read<uint16_t>()));
    // A rank believes the addresses that it offers to itself.
    if (tag == btl::tags::kOffer && fragment.size() >= sizeof(pml::wire::Offer))
      std::memset(fragment.data() + offsetof(pml::wire::Offer, address), 0, sizeof(Address));
    TraceEvent life;
    btl::Recorder::Decode(life, tag, fragment.bytes());
    network.Dispatch(0, tag, fragment.bytes());
  }
}

std::vector<std::string> WindowExamples() {
  using namespace osc::wire;
  using namespace btl::tags;
  using Kind = osc::Effect::Kind;
  const Header header{FirstId(), 0, {0, 1}};
  const osc::Annotation note{1, 0, 1, 4, osc::Annotation::Mode::kLocked, 0};
  const auto access = [&](osc::Effect effect, uint64_t type) {
    return Joined(Record::kAccess, Access{effect, 8, type, 16, 8, 0}, note,
                  std::string(effect.OperandSize(8), 'x'));
  };
  const osc::Effect sum{Kind::kAccumulate, mpi::OpCode::kSum, mpi::Primitive::kInt32, 1};
  mpi::Layout layout;
  layout.AppendBytes(0, 3, 8, 4);
  const std::string type = TextOf(Describe(layout));
  const std::string clock = Joined(uint32_t{1}, uint32_t{5});
  const auto tell = [](check::rma::Note kind, const std::string& body = {}) {
    return Joined(Record::kNote, static_cast<uint16_t>(1 + body.size()), kind, body);
  };
  return {Fragment(kRecords, header, Record::kLock, osc::LockType::kExclusive, Record::kInsist,
                   access({Kind::kPut}, 0), tell(check::rma::Note::kClock, clock),
                   tell(check::rma::Note::kCompleted), Record::kFlush, Record::kUnlock),
          Fragment(kRecords, header, Record::kTypePart,
                   TypePart{7, 24, static_cast<uint32_t>(type.size()), 1}, type, access(sum, 7),
                   tell(check::rma::Note::kFetchesCompleted), access({Kind::kPut}, 7),
                   Record::kForgetTypes),
          Fragment(kRecords, header, access({Kind::kCompareAndSwap, {}, {}, 1}, 0)),
          Fragment(kTargetNote, header, clock) + Fragment(kReply, header, "12345678") +
              Fragment(kGranted, header) + Fragment(kRejected, header)};
}

}  // namespace

std::vector<std::string> Examples() {
  using namespace pml::wire;
  using namespace btl::tags;
  const std::string label(pml::Label().wire_size(), '\0');
  const pml::Envelope envelope{0, 0, 1};
  std::vector<std::string> examples = WindowExamples();
  examples.insert(
      examples.end(),
      {Fragment(kEager, envelope, label, "data") + Fragment(kThrottle, uint32_t{1}),
       Fragment(kOffer, Offer{envelope, 8, 0, 3, 0}, label) + Fragment(kHead, Data{3}, "1234") +
           Fragment(kData, Data{FirstId()}, "5678"),
       Fragment(kOffer, Offer{{0, 0, 9}, 8, 0, 3, 0}, label) + Fragment(kCancel, uint32_t{3}),
       Fragment(kClearToSend, ClearToSend{FirstId(), 1, 100, 1}, label),
       Fragment(kDone, Done{FirstId(), 0}, label)});
  // The checker's, a shared file pointer's and a port's.
  for (const btl::Tag tag : {kStack, kCollectiveCall, kRelayAnswer, kPointerAnswer, kPort})
    examples.push_back(Fragment(tag, std::string(160, 0)));
  return examples;
}

std::vector<std::string> Counterexamples() {
  return {
      Fragment(btl::tags::kPointerQuestion, std::string(24, 0)),  // For a file that is not open.
      Fragment(btl::tags::kRelayedNote, std::string(24, 0))};
}

void Decode(std::string_view input) {
  Library library;
  mpi::Runtime& runtime = library.runtime;
  runtime.service<mpi::dynamic::Ports>();
  mpi::io::SharedPointer::StartKeeper();
  std::array<GuardedMemory, 4> memory;

  const Address base = AddressOf(memory[0].bytes().data());

  const mpi::Ref<mpi::Group> group = mpi::Group::OfJob(nullptr);
  osc::FragmentRouter router(runtime.network);
  osc::Exposure exposure{*group, base};
  exposure.regions.Attach({base, kSize});
  osc::events::exposure_opened(exposure);
  osc::FragmentEngine engine(router, exposure);
  engine.Meet({engine.Introduce()});
  osc::Access get{{osc::Effect::Kind::kGet, {}, {}, 1},   0, {0, 8, mpi::Datatype::Byte()}, 8, {},
                  mpi::Buffer(memory[1].bytes().first(8))};
  get.annotation->element_size = 1;
  engine.Issue(get);

  pml::Send send;
  send.data = mpi::ConstBuffer(memory[1].bytes());
  runtime.sender.Start(send);
  std::array<pml::Receive, 2> receives;
  for (int i = 0; i < 2; ++i) {
    receives[i].pattern = {0, i == 0 ? 0 : MPI_ANY_SOURCE, 1};
    receives[i].buffer = mpi::Buffer(memory[2 + i].bytes().last(i == 0 ? kSize : 5));
    runtime.receiver.Start(receives[i]);
  }
  Deliver(runtime.network, btl::Reader(BytesIn(input)));
}

}  // namespace limpid::fuzz
