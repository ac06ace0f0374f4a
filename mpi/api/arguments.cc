#include "mpi/api/arguments.h"

#include "mpi/api/sections.h"
#include "mpi/events/calls.h"

namespace limpid::mpi {
namespace {

// With a count of 0 programs often pass no datatype.
Datatype& TypeFor(Count count, MPI_Datatype handle, const char* name) {
  handle = arg::Value(handle, name);
  if (count == 0 && handle == MPI_DATATYPE_NULL) return Datatype::Byte();
  return arg::CommittedType(Resolve<Datatype>(handle, name), name);
}

Buffer MakeBuffer(const void* base, const char* name, Count offset, Count count, Datatype& type) {
  const Address address = arg::Value(AddressOf(base), name);
  if (address == AddressOf(MPI_IN_PLACE) && count != 0) {
    RaiseArgument(MPI_ERR_BUFFER, name, "is MPI_IN_PLACE, which is not allowed here");
  }
  // A null pointer is also MPI_BOTTOM, which goes with a datatype of absolute addresses.
  constexpr Count kLowestAddress = 4096;
  if (CheckedProduct(count, type.size()) != 0 && address == 0 &&
      CheckedSum(offset, type.true_bounds().low) < kLowestAddress) {
    RaiseArgument(MPI_ERR_BUFFER, name, "is a null pointer");
  }
  CheckedProduct(count, type.extent());
  Buffer buffer(address + offset, count, type);
  if (foreign::current != nullptr && foreign::current->sections != nullptr)
    buffer = OverSections(base, name, buffer);
  events::buffer_named(buffer, name);
  return buffer;
}

}  // namespace

std::vector<Count> IntegerArray::Read(const char* name, Count length) const {
  if (wide_ != nullptr) {
    const std::span<const Count> values = arg::Array(wide_, name, length);
    events::array_read(std::as_bytes(values), name);
    return {values.begin(), values.end()};
  }
  const std::span<const int> values = arg::Array(narrow_, name, length);
  events::array_read(std::as_bytes(values), name);
  return {values.begin(), values.end()};
}

Buffer BufferArgument::CheckClosely(Count copies) const {
  const Count each = arg::ElementCount(count, count_name);
  Datatype& type = TypeFor(each, datatype, datatype_name);
  if (copies == 0) return {0, 0, type};
  return MakeBuffer(address, address_name, 0, CheckedProduct(each, copies), type);
}

Buffer BufferArgument::CheckBlock(int index) const {
  const Count each = arg::ElementCount(count, count_name);
  Datatype& type = TypeFor(each, datatype, datatype_name);
  return MakeBuffer(address, address_name,
                    CheckedProduct(index, CheckedProduct(each, type.extent())), each, type);
}

Buffers BufferArgument::CheckBlocks(int copies) const {
  Buffers blocks(copies);
  if (copies != 0) CheckTimes(copies);
  for (int i = 0; i < copies; ++i) blocks[i] = CheckBlock(i);
  return blocks;
}

Buffers BlocksArgument::Check(int ranks) const {
  if (ranks == 0) return {};
  const std::vector<Count> lengths = arg::Counts(counts, counts_name, ranks);
  const std::vector<Count> offsets = displacements.Read(displacements_name, ranks);
  const MPI_Datatype* handles = &arg::Out(datatypes, datatypes_name);
  // A front end passes its own translation.
  if (has_type_per_rank && foreign::current == nullptr)
    events::array_read(std::as_bytes(std::span(handles, ranks)), datatypes_name);
  std::vector<Buffer> blocks;
  blocks.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    Datatype& type = TypeFor(lengths[rank], handles[has_type_per_rank ? rank : 0], datatypes_name);
    const Count offset = CheckedProduct(offsets[rank], has_type_per_rank ? 1 : type.extent());
    blocks.push_back(MakeBuffer(address, address_name, offset, lengths[rank], type));
  }
  return blocks;
}

namespace arg {

void RaiseNegative(int error_class, Count value, const char* name) {
  RaiseArgument(error_class, name, "is ", value, ", but must not be negative");
}

void RaiseNoSuchRank(int error_class, int rank, const char* name, const ErrorScope& scope,
                     int size) {
  RaiseArgument(error_class, name, "is ", rank, ", but ", scope.Describe(), " has ",
                Plural(size, "rank"));
}

int Root(int rank, const char* name, const Communicator& comm) {
  rank = Value(rank, name);
  if (comm.is_inter() && (rank == MPI_ROOT || rank == MPI_PROC_NULL)) return rank;
  if (rank < 0 || rank >= comm.peer_count())
    RaiseNoSuchRank(MPI_ERR_ROOT, rank, name, comm, comm.peer_count());
  return rank;
}

int Member(int rank, const char* name, const Group& group) {
  if (rank < 0 || rank >= group.size())
    RaiseArgument(MPI_ERR_RANK, name, "is ", rank, ", but its group has ",
                  Plural(group.size(), "rank"));
  return rank;
}

Communicator& Intracomm(MPI_Comm handle, const char* name) {
  auto& comm = Object<Communicator>(handle, name);
  if (comm.is_inter())
    RaiseArgument(MPI_ERR_COMM, name, "is an intercommunicator, which this call cannot take");
  return comm;
}

Communicator& Intercomm(MPI_Comm handle, const char* name) {
  auto& comm = Object<Communicator>(handle, name);
  if (!comm.is_inter()) RaiseArgument(MPI_ERR_COMM, name, "is no intercommunicator");
  return comm;
}

Ref<ErrorScope> ScopeWith(MPI_Errhandler handle, ObjectKind kind) {
  auto* handler = FindQuietly<ErrorHandler>(&handle);
  if (handler == nullptr || !handler->Suits(kind)) return {};
  Ref scope = Make<ErrorScope>(kind);
  scope->set_error_handler(*handler);
  return scope;
}

Datatype& CommittedType(Datatype& type, const char* name) {
  if (!type.committed) RaiseArgument(MPI_ERR_TYPE, name, "is not committed; call MPI_Type_commit");
  return type;
}

std::vector<Count> Counts(IntegerArray array, const char* name, Count length) {
  std::vector<Count> counts = array.Read(name, length);
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] < 0) ElementCount(counts[i], Cat(name, "[", i, "]").c_str());
  }
  return counts;
}

}  // namespace arg
}  // namespace limpid::mpi
