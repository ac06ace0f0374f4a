#include "mpi/api/removed.h"

#include "mpi/api/datatypes.h"
#include "mpi/api/errors.h"

// Calls of MPI-1 that MPI 3.0 removed, each by its successor.
namespace limpid::api {

using namespace mpi;
using Counts = std::span<const Count>;

void Address(void* location, MPI_Aint& address) { Get_address(location, address); }

void Errhandler_create(MPI_Handler_function* function, MPI_Errhandler& errhandler) {
  Comm_create_errhandler(function, errhandler);
}

void Errhandler_get(Communicator& comm, MPI_Errhandler& errhandler) {
  Comm_get_errhandler(comm, errhandler);
}

void Errhandler_set(Communicator& comm, ErrorHandler& errhandler) {
  Comm_set_errhandler(comm, errhandler);
}

void Type_extent(Datatype& datatype, MPI_Aint& extent) { extent = datatype.extent(); }

void Type_lb(Datatype& datatype, MPI_Aint& displacement) { displacement = datatype.lower_bound(); }

void Type_ub(Datatype& datatype, MPI_Aint& displacement) {
  displacement = datatype.map().bounds.high;
}

void Type_hindexed(Counts lengths, Counts displacements, Datatype& oldtype, MPI_Datatype& newtype) {
  Type_create_hindexed(Form::kInt, lengths, displacements, oldtype, newtype);
}

void Type_hvector(Count count, Count blocklength, Count stride, Datatype& oldtype,
                  MPI_Datatype& newtype) {
  Type_create_hvector(Form::kInt, count, blocklength, stride, oldtype, newtype);
}

void Type_struct(Counts lengths, Counts displacements, std::span<const MPI_Datatype> types,
                 MPI_Datatype& newtype) {
  Type_create_struct(Form::kInt, lengths, displacements, types, newtype);
}

}  // namespace limpid::api
