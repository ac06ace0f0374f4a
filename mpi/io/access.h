#pragma once

#include <optional>

#include "mpi/datatype/lending.h"
#include "mpi/io/file.h"
#include "mpi/p2p/request.h"

namespace limpid::mpi::io {

// A user's read or write. It is carried out when it is made; its buffer stays on loan, and its
// error waits, until the user is told of its end.
class Access final : public Request {
 public:
  enum class Pointer : uint8_t { kExplicit, kIndividual, kShared };
  // With kTogether, the shared pointer is used in the order of the ranks.
  enum class Company : uint8_t { kAlone, kTogether };

  struct Plan {
    Pointer pointer;
    Company company;
    Count offset = 0;  // For kExplicit.
  };

  Access(File& file, const Plan& plan, const ConstBuffer& data, Duration duration);  // Writes.
  Access(File& file, const Plan& plan, const Buffer& data, Duration duration);       // Reads.

  bool IsDone() const override { return true; }
  void Deliver(MPI_Status* status) override;
  void Abandon() override;

 private:
  void Write(File& file, const Plan& plan, Count start, const ConstBuffer& data, Duration duration);
  void Read(File& file, const Plan& plan, Count start, const Buffer& data, Duration duration);

  [[no_unique_address]] LentInput input_;
  [[no_unique_address]] LentOutput output_;
  Count size_ = 0;  // Moved, in bytes of memory.
  std::optional<Error> failure_;
};

}  // namespace limpid::mpi::io
