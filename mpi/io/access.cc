#include "mpi/io/access.h"

#include <cfloat>
#include <numeric>

#include "mpi/datatype/basic_runs.h"
#include "mpi/io/aggregation.h"
#include "mpi/io/direct_access.h"
#include "mpi/object/status.h"

namespace limpid::mpi::io {
namespace {

using Plan = Access::Plan;

// Moves the pointer past the data, and returns where that starts in the view's stream.
Count Claim(File& file, const Plan& plan, const ConstBuffer& data) {
  if (plan.pointer != Access::Pointer::kShared && file.Has(MPI_MODE_SEQUENTIAL))
    Raise(MPI_ERR_UNSUPPORTED_OPERATION, "a sequential file has only its shared pointer");
  if (plan.offset < 0)
    RaiseArgument(MPI_ERR_ARG, "offset", "is ", plan.offset, ", but must not be negative");
  const Count unit = std::max<Count>(file.view.etype_size(), 1);
  const Count size = file.view.is_empty() ? 0 : file.view.representation().SizeOf(data);
  if (size % unit != 0)
    Raise(MPI_ERR_TYPE, "the data has ", size, " bytes, which is no multiple of the etype's ",
          unit);
  const Count etypes = size / unit;
  Count offset = plan.offset;
  if (plan.pointer == Access::Pointer::kIndividual) {
    offset = std::exchange(file.pointer, CheckedSum(file.pointer, etypes));
  } else if (plan.pointer == Access::Pointer::kShared && plan.company == Access::Company::kAlone) {
    offset = file.shared_pointer.FetchAndAdd(etypes);
  } else if (plan.pointer == Access::Pointer::kShared) {
    Communicator& comm = file.comm();
    const std::vector<Count> all = coll::Share(comm, etypes);
    if (comm.rank() == 0)
      offset = file.shared_pointer.FetchAndAdd(std::reduce(all.begin(), all.end()));
    coll::BroadcastBytes(comm, WritableBytesOf(offset), 0);
    offset += std::reduce(all.begin(), all.begin() + comm.rank());
  }
  return CheckedProduct(offset, unit);
}

std::optional<Aggregation> Aggregate(File& file, const Plan& plan, Count start, Count size,
                                     bool writes) {
  if (plan.company == Access::Company::kAlone) return std::nullopt;
  return Aggregation::Plan(file, start, size, writes);
}

// Of a basic type, the long doubles that have bytes without a meaning.
Count PaddedNumbers(const Datatype& basic) {
  const bool is_long = basic.primitive() == Primitive::kLongDouble ||
                       basic.primitive() == Primitive::kLongDoubleComplex;
  return LDBL_MANT_DIG == 64 && is_long ? basic.size() / Count{sizeof(long double)} : 0;
}

[[maybe_unused]] void ClearPadding(const ConstBuffer& model, Bytes packed) {
  constexpr size_t kMeaningfulBytes = 10;
  ForEachBasicRun(model.type(), model.count(), [&](const Datatype& basic, Count repeats) {
    for (Count i = 0; i < repeats * PaddedNumbers(basic); ++i)
      std::ranges::fill(
          packed.subspan(i * sizeof(long double), sizeof(long double)).subspan(kMeaningfulBytes),
          std::byte{0});
    packed = packed.subspan(repeats * basic.size());
  });
}

}  // namespace

Access::Access(File& file, const Plan& plan, const ConstBuffer& data, Duration duration)
    : Request(&file, Life::kOnce) {
  if (file.Has(MPI_MODE_RDONLY))
    Raise(MPI_ERR_READ_ONLY, file.Describe(), " was opened with MPI_MODE_RDONLY");
  const Count start = Claim(file, plan, data);
  try {
    Write(file, plan, start, file.view.is_empty() ? ConstBuffer() : data, duration);
  } catch (const Error& error) {
    failure_ = error.On(&file);
  }
}

Access::Access(File& file, const Plan& plan, const Buffer& data, Duration duration)
    : Request(&file, Life::kOnce) {
  if (file.Has(MPI_MODE_WRONLY))
    Raise(MPI_ERR_ACCESS, file.Describe(), " was opened with MPI_MODE_WRONLY");
  const Count start = Claim(file, plan, data);
  try {
    Read(file, plan, start, file.view.is_empty() ? Buffer() : data, duration);
  } catch (const Error& error) {
    failure_ = error.On(&file);
  }
}

void Access::Write(File& file, const Plan& plan, Count start, const ConstBuffer& data,
                   Duration duration) {
  ConstBuffer source = input_.Begin(data, duration);
  const Representation& representation = file.view.representation();
  const bool converts = !representation.is_native() && data.size() != 0;
  const bool has_undefined = !input_.IsDefined();
  const ByteArray packed(converts || has_undefined ? data.size() : 0);
  if (packed.size() != 0) {
    source.Pack(0, packed.bytes());
    source = ConstBuffer(packed.bytes());
  }
  if (memchecker::Tracking() && has_undefined) {
    // A file cannot hold definedness, so undefined bytes are reported here, as for write(2).
    if (SumOverBasicTypes(data.type(), &PaddedNumbers) != 0) ClearPadding(data, packed.bytes());
    events::writing_to_file(data, packed.bytes());
    memchecker::MarkDefined(packed.bytes());
  }
  const ByteArray stored(converts ? representation.SizeOf(data) : 0);
  try {
    if (converts) representation.Encode(data, packed.bytes(), stored.bytes());
    if (converts) source = ConstBuffer(stored.bytes());
  } catch (const Error& error) {
    failure_ = error.On(&file);
    source = {};  // The other ranks still need this one to take part.
  }
  events::file_accessed(file, start, source.size(), true);
  if (std::optional<Aggregation> together = Aggregate(file, plan, start, source.size(), true)) {
    together->Write(source);
  } else {
    WriteDirectly(file, start, source);
  }
  if (!failure_) size_ = data.size();
}

void Access::Read(File& file, const Plan& plan, Count start, const Buffer& data,
                  Duration duration) {
  const Buffer destination = output_.Begin(data, duration);
  const Representation& representation = file.view.representation();
  const bool converts = !representation.is_native() && data.size() != 0;
  const ByteArray stored(converts ? representation.SizeOf(data) : 0);
  const Buffer target = converts ? Buffer(stored.bytes()) : destination;
  events::file_accessed(file, start, target.size(), false);
  std::optional<Aggregation> together = Aggregate(file, plan, start, target.size(), false);
  const Count got = together ? together->Read(target) : ReadDirectly(file, start, target);
  if (!converts) {
    size_ = got;
    return;
  }
  const ByteArray packed(data.size());
  size_ = representation.Decode(data, stored.bytes(), got, packed.bytes());
  destination.Unpack(0, packed.bytes().first(size_));
}

void Access::Deliver(MPI_Status* status) {
  input_.End();
  output_.End(size_);
  FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, size_);
  if (failure_) throw Error(*failure_);
}

// Nothing later could tell of a failed write.
void Access::Abandon() {
  input_.Waive();
  Deliver(MPI_STATUS_IGNORE);
}

}  // namespace limpid::mpi::io
