#pragma once

#include "memchecker/shadow.h"
#include "mpi/api/vocabulary.h"
#include "mpi/comm/communicator.h"
#include "mpi/p2p/request.h"

// The checks that the generated entry points apply. Each takes an argument and its name, raises the
// right error class if it is invalid, and returns what the body wants. An argument that steers the
// library must be defined.
namespace limpid::mpi::arg {

template <class T>
T Value(T value, const char* /*name*/) {
  if (memchecker::Tracking()) memchecker::RequireDefinedArgument(WritableBytesOf(value));
  return value;
}

[[noreturn]] void RaiseNegative(int error_class, Count value, const char* name);

template <class T>
T NotNegative(T value, const char* name, int error_class) {
  value = Value(value, name);
  if (value < 0) RaiseNegative(error_class, value, name);
  return value;
}

template <class T>
T ElementCount(T value, const char* name) {
  return NotNegative(value, name, MPI_ERR_COUNT);
}
inline int Length(int value, const char* name) { return NotNegative(value, name, MPI_ERR_ARG); }
inline int Dimensions(int value, const char* name) {
  return NotNegative(value, name, MPI_ERR_DIMS);
}

inline MPI_Aint Size(MPI_Aint value, const char* name) {
  return NotNegative(value, name, MPI_ERR_SIZE);
}
inline int Tag(int value, const char* name) { return NotNegative(value, name, MPI_ERR_TAG); }

inline int TagPattern(int value, const char* name) {
  value = Value(value, name);
  return value == MPI_ANY_TAG ? value : Tag(value, name);
}

[[noreturn]] void RaiseNoSuchRank(int error_class, int rank, const char* name,
                                  const ErrorScope& scope, int size);

inline int PeerAmong(int ranks, int rank, const char* name, const ErrorScope& scope) {
  rank = Value(rank, name);
  if ((rank < 0 || rank >= ranks) && rank != MPI_PROC_NULL)
    RaiseNoSuchRank(MPI_ERR_RANK, rank, name, scope, ranks);
  return rank;
}

inline int Peer(int rank, const char* name, const Communicator& comm) {
  return PeerAmong(comm.peer_count(), rank, name, comm);
}

template <class Window>
int Peer(int rank, const char* name, const Window& window) {
  return PeerAmong(window.size(), rank, name, window);
}

inline int Source(int rank, const char* name, const Communicator& comm) {
  rank = Value(rank, name);
  return rank == MPI_ANY_SOURCE ? rank : Peer(rank, name, comm);
}

int Root(int rank, const char* name, const Communicator& comm);
int Member(int rank, const char* name, const Group& group);

Communicator& Intracomm(MPI_Comm handle, const char* name);
Communicator& Intercomm(MPI_Comm handle, const char* name);

// For a call whose errors go to a handler among its arguments. Null if that is no good.
Ref<ErrorScope> ScopeWith(MPI_Errhandler handle, ObjectKind kind);

template <class T>
T& Object(typename T::Handle handle, const char* name) {
  return Resolve<T>(Value(handle, name), name);
}

// Even a null handle has a name.
template <class T>
std::string_view NameOf(typename T::Handle handle, const char* name) {
  handle = Value(handle, name);
  const HandleTable::Kind& kind = T::handles.kind();
  if (HandleCast<uintptr_t>(handle) == kind.null_value) return kind.null_name;
  return Resolve<T>(handle, name).name;
}

// For choosing an error handler after the checks have had their say. Null if there is no such
// object.
template <class T>
T* FindQuietly(const typename T::Handle* handle) {
  if (handle == nullptr) return nullptr;
  if (memchecker::Tracking() && !memchecker::IsDefined(BytesOf(*handle))) return nullptr;
  return Find<T>(*handle);
}

// `maker` is the call that makes such requests.
template <class Kind>
Kind& RequestOfKind(MPI_Request handle, const char* maker) {
  auto* request = dynamic_cast<Kind*>(&Resolve<Request>(handle, "request"));
  if (request == nullptr) RaiseArgument(MPI_ERR_REQUEST, "request", "is not from ", maker);
  return *request;
}

inline const Info& Hints(MPI_Info handle, const char* name) {
  handle = Value(handle, name);
  return handle == MPI_INFO_NULL ? Info::Empty() : Resolve<Info>(handle, name);
}

Datatype& CommittedType(Datatype& type, const char* name);

template <class T>
T& Out(T* pointer, const char* name) {
  if (pointer == nullptr) RaiseArgument(MPI_ERR_ARG, name, "is a null pointer");
  return *pointer;
}

template <class T>
std::span<T> OutArray(T* pointer, const char* name, Count length) {
  return length == 0 ? std::span<T>() : std::span<T>(&Out(pointer, name), length);
}

template <class T>
std::span<T> Array(T* pointer, const char* name, Count length) {
  const std::span<T> array = OutArray(pointer, name, length);
  if (memchecker::Tracking()) memchecker::RequireDefined(std::as_bytes(array));
  return array;
}

template <class T>
T& InOut(T* pointer, const char* name) {
  return Array(pointer, name, 1)[0];
}

inline std::string_view String(const char* text, const char* name) { return &Out(text, name); }

inline std::vector<Count> Integers(IntegerArray array, const char* name, Count length) {
  return array.Read(name, length);
}

std::vector<Count> Counts(IntegerArray array, const char* name, Count length);

}  // namespace limpid::mpi::arg
