#include "mpi/api/io.h"
#include "mpi/io/access.h"

// A `const ConstBuffer&` makes an Access write, and a `const Buffer&` makes it read.
namespace limpid::api {

using namespace mpi;
using io::Access;

namespace {

using Plan = Access::Plan;

constexpr Plan kIndividual{Access::Pointer::kIndividual, Access::Company::kAlone};
constexpr Plan kIndividualAll{Access::Pointer::kIndividual, Access::Company::kTogether};
constexpr Plan kShared{Access::Pointer::kShared, Access::Company::kAlone};
constexpr Plan kOrdered{Access::Pointer::kShared, Access::Company::kTogether};

Plan At(MPI_Offset offset) { return {Access::Pointer::kExplicit, Access::Company::kAlone, offset}; }

Plan AllAt(MPI_Offset offset) {
  return {Access::Pointer::kExplicit, Access::Company::kTogether, offset};
}

template <class Data>
void Blocking(File& file, const Plan& plan, const Data& data, MPI_Status* status) {
  Access(file, plan, data, Duration::kThisCall).Deliver(status);
}

// It may not wait for other ranks, so each accesses its own pieces.
template <class Data>
MPI_Request Nonblocking(File& file, Plan plan, const Data& data) {
  if (std::exchange(plan.company, Access::Company::kAlone) == Access::Company::kTogether)
    file.comm().NextCollective();
  return Publish<Request>(*Make<Access>(file, plan, data, Duration::kPending));
}

template <class Data>
void Begin(File& file, std::string_view kind, const Plan& plan, const Data& data) {
  if (file.split_access)
    Raise(MPI_ERR_IO, "MPI_File_", file.split_kind, "_begin has not been ended on ",
          file.Describe());
  file.split_access = Ref<Object>(new Access(file, plan, data, Duration::kPending));
  file.split_kind = kind;
}

void End(File& file, std::string_view kind, MPI_Status* status) {
  if (!file.split_access || file.split_kind != kind)
    Raise(MPI_ERR_IO, "no MPI_File_", kind, "_begin is under way on ", file.Describe());
  const Ref<Object> access = std::exchange(file.split_access, {});
  static_cast<Access&>(*access).Deliver(status);
}

}  // namespace

void File_read(File& fh, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, kIndividual, buf, status);
}

void File_iread(File& fh, const Buffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kIndividual, buf);
}

void File_read_all(File& fh, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, kIndividualAll, buf, status);
}

void File_iread_all(File& fh, const Buffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kIndividualAll, buf);
}

void File_read_all_begin(File& fh, const Buffer& buf) {
  Begin(fh, "read_all", kIndividualAll, buf);
}

void File_read_all_end(File& fh, void* /*buf*/, MPI_Status* status) { End(fh, "read_all", status); }

void File_read_at(File& fh, MPI_Offset offset, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, At(offset), buf, status);
}

void File_iread_at(File& fh, MPI_Offset offset, const Buffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, At(offset), buf);
}

void File_read_at_all(File& fh, MPI_Offset offset, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, AllAt(offset), buf, status);
}

void File_iread_at_all(File& fh, MPI_Offset offset, const Buffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, AllAt(offset), buf);
}

void File_read_at_all_begin(File& fh, MPI_Offset offset, const Buffer& buf) {
  Begin(fh, "read_at_all", AllAt(offset), buf);
}

void File_read_at_all_end(File& fh, void* /*buf*/, MPI_Status* status) {
  End(fh, "read_at_all", status);
}

void File_read_shared(File& fh, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, kShared, buf, status);
}

void File_iread_shared(File& fh, const Buffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kShared, buf);
}

void File_read_ordered(File& fh, const Buffer& buf, MPI_Status* status) {
  Blocking(fh, kOrdered, buf, status);
}

void File_read_ordered_begin(File& fh, const Buffer& buf) {
  Begin(fh, "read_ordered", kOrdered, buf);
}

void File_read_ordered_end(File& fh, void* /*buf*/, MPI_Status* status) {
  End(fh, "read_ordered", status);
}

void File_write(File& fh, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, kIndividual, buf, status);
}

void File_iwrite(File& fh, const ConstBuffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kIndividual, buf);
}

void File_write_all(File& fh, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, kIndividualAll, buf, status);
}

void File_iwrite_all(File& fh, const ConstBuffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kIndividualAll, buf);
}

void File_write_all_begin(File& fh, const ConstBuffer& buf) {
  Begin(fh, "write_all", kIndividualAll, buf);
}

void File_write_all_end(File& fh, const void* /*buf*/, MPI_Status* status) {
  End(fh, "write_all", status);
}

void File_write_at(File& fh, MPI_Offset offset, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, At(offset), buf, status);
}

void File_iwrite_at(File& fh, MPI_Offset offset, const ConstBuffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, At(offset), buf);
}

void File_write_at_all(File& fh, MPI_Offset offset, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, AllAt(offset), buf, status);
}

void File_iwrite_at_all(File& fh, MPI_Offset offset, const ConstBuffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, AllAt(offset), buf);
}

void File_write_at_all_begin(File& fh, MPI_Offset offset, const ConstBuffer& buf) {
  Begin(fh, "write_at_all", AllAt(offset), buf);
}

void File_write_at_all_end(File& fh, const void* /*buf*/, MPI_Status* status) {
  End(fh, "write_at_all", status);
}

void File_write_shared(File& fh, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, kShared, buf, status);
}

void File_iwrite_shared(File& fh, const ConstBuffer& buf, MPI_Request& request) {
  request = Nonblocking(fh, kShared, buf);
}

void File_write_ordered(File& fh, const ConstBuffer& buf, MPI_Status* status) {
  Blocking(fh, kOrdered, buf, status);
}

void File_write_ordered_begin(File& fh, const ConstBuffer& buf) {
  Begin(fh, "write_ordered", kOrdered, buf);
}

void File_write_ordered_end(File& fh, const void* /*buf*/, MPI_Status* status) {
  End(fh, "write_ordered", status);
}

}  // namespace limpid::api
