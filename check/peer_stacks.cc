#include "check/peer_stacks.h"

#include <unordered_map>

#include "btl/debug/recorder.h"
#include "check/collective_run.h"
#include "check/label.h"
#include "check/per_runtime.h"
#include "diag/stack_depot.h"

namespace limpid::check {
namespace {

using namespace mpi;

class PeerStacks final : btl::Listener {
 public:
  explicit PeerStacks(Runtime& runtime) : network_(runtime.network), job_(runtime.job) {
    btl::Recorder::Name({{btl::tags::kStack, "check.stack"}});
    network_.Listen(btl::tags::kStack, this);
  }

  void Export(int peer, StackId stack) {
    if (peer >= std::ssize(told_)) told_.resize(peer + 1);
    std::vector<bool>& told = told_[peer];
    if (stack >= told.size()) told.resize(2 * stack + 1);
    if (told[stack]) return;
    told[stack] = true;
    std::string text;
    fields::Add(text, kField, StackDepot::Get().Encode(stack));
    const Piece piece{stack, job_.first_number() + job_.rank()};
    for (size_t done = 0; done < text.size(); done += kMostInPiece) {
      const ConstBytes part =
          std::as_bytes(std::span(std::string_view(text).substr(done, kMostInPiece)));
      network_.endpoint(peer).Send(
          btl::tags::kStack, sizeof piece + part.size(),
          [&](std::byte* to) { CopyBytes(btl::WriteHeader(to, piece), part); });
    }
  }

  // Most stacks never get into a finding, so one is decoded only now.
  Site Lookup(int peer, StackId its_stack) {
    const auto found = imported_.find(Key(peer, its_stack));
    if (found == imported_.end()) return {peer, 0};
    auto& [site, text] = found->second;
    if (!text.empty())
      site.stack =
          StackDepot::Get().Decode(fields::One(PmiMessage(std::exchange(text, {})), kField, 1));
    return site;
  }

 private:
  static constexpr std::string_view kField = "stack";
  static constexpr size_t kMostInPiece = 8192;

  // Then part of the text.
  struct Piece {
    StackId id;
    int32_t number;  // Of the sender, in reports.
  };

  struct Imported {
    Site site;
    std::string text;
  };

  static uint64_t Key(int peer, StackId stack) { return static_cast<uint64_t>(peer) << 32 | stack; }

  void OnFragment(int source, btl::Tag /*tag*/, ConstBytes fragment) override {
    btl::Reader reader(fragment);
    const auto piece = reader.Read<Piece>();
    auto& [site, text] = imported_[Key(source, piece.id)];
    site.rank = static_cast<int>(int64_t{piece.number} - job_.first_number());
    text.append(reinterpret_cast<const char*>(reader.rest().data()), reader.rest().size());
  }

  btl::Network& network_;
  const Job& job_;
  std::vector<std::vector<bool>> told_;
  std::unordered_map<uint64_t, Imported> imported_;
};

[[gnu::constructor]] void Subscribe() {
  events::runtime_created.Subscribe(PerRuntime<PeerStacks>::Create);
  events::handle_given.Subscribe([](Object& object) { *object.event_mark = CurrentStack(); });
  events::sending.Subscribe([](pml::Send& send, const ConstBuffer&) {
    SetFact(send.label, &Facts::stack, Export(send.peer, CurrentStack()));
  });
  events::receive_posting.Subscribe(
      [](pml::Receive& receive) { SetFact(receive.label, &Facts::stack, CurrentStack()); });
  events::run_starting.Subscribe(
      [](Schedule& schedule) { RunOf(schedule).started = CurrentStack(); });
  events::run_sending.Subscribe([](Schedule& schedule, pml::Send& send, const ConstBuffer&) {
    SetFact(send.label, &Facts::stack, Export(send.peer, RunOf(schedule).started));
  });
}

}  // namespace

StackId Export(int peer, StackId stack) {
  PerRuntime<PeerStacks>::Get().Export(peer, stack);
  return stack;
}

Site SiteOfPeer(int peer, StackId its_stack) {
  return PerRuntime<PeerStacks>::Get().Lookup(peer, its_stack);
}

Site SenderOf(const pml::Receive& receive) {
  return SiteOfPeer(receive.sender, FactsOf(receive.peer_label).stack);
}

}  // namespace limpid::check
