#pragma once

#include <deque>
#include <map>

#include "btl/network.h"
#include "mpi/check/signature.h"
#include "mpi/check/site_book.h"

namespace limpid::mpi::check {

// What all ranks of a collective call must agree on, besides the call itself.
struct CollectiveFacts {
  int root = MPI_UNDEFINED;
  const char* operation = "";         // Its name; static.
  std::span<const Buffer> data = {};  // What each rank gives or gets; empty if ranks may differ.
  int assertions = 0;
};

// Compares each collective call with that of the rank before this one in the communicator. Nobody
// waits for the comparison, so a collective synchronizes no more than it does unchecked.
class CollectiveMatcher final : btl::Listener {
 public:
  CollectiveMatcher(btl::Network& network, Job& job, SiteBook& sites);

  // `next` is a process. Unless `errors_return`, a size that differs ends the job.
  void Note(uint64_t context, int next, const CollectiveFacts& facts, bool errors_return);

 private:
  struct Call {
    uint64_t context;
    Signature signature;
    uint32_t site;
    int32_t root;
    int32_t assertions;
    std::array<char, 20> operation;
  };

  struct Own {
    Call call;
    CallSite site;
    bool errors_return;
  };

  // At most one of the queues holds anything.
  struct Unmatched {
    std::deque<Own> own;
    std::deque<Call> theirs;
    int peer = 0;
  };

  void OnFragment(int source, btl::Tag tag, ConstBytes fragment) override;
  void Match(uint64_t context);
  void Compare(const Own& own, int peer, const Call& theirs);

  btl::Network& network_;
  Job& job_;
  SiteBook& sites_;
  std::map<uint64_t, Unmatched> unmatched_;
};

}  // namespace limpid::mpi::check
