#pragma once

#include <mpi.h>

#include <cstring>

// The private ints of an MPI_Status hold the size in bytes (two of them) and the cancelled flag.
namespace limpid::mpi {

inline MPI_Count SizeIn(const MPI_Status& status) {
  MPI_Count size = 0;
  std::memcpy(&size, status.MPI_internal, sizeof size);
  return size;
}

inline void SetSize(MPI_Status& status, MPI_Count size) {
  std::memcpy(status.MPI_internal, &size, sizeof size);
}

inline bool IsCancelled(const MPI_Status& status) { return status.MPI_internal[2] != 0; }
inline void SetCancelled(MPI_Status& status, bool cancelled) { status.MPI_internal[2] = cancelled; }

// Takes MPI_STATUS_IGNORE. Leaves MPI_ERROR alone, as the standard asks.
inline void FillStatus(MPI_Status* status, int source, int tag, MPI_Count size,
                       bool cancelled = false) {
  if (status == MPI_STATUS_IGNORE) return;
  status->MPI_SOURCE = source;
  status->MPI_TAG = tag;
  std::memset(status->MPI_internal, 0, sizeof status->MPI_internal);
  SetSize(*status, size);
  SetCancelled(*status, cancelled);
}

inline void FillEmptyStatus(MPI_Status* status) {
  FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
  if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
}

inline void FillNullPeerStatus(MPI_Status* status) {
  FillStatus(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

}  // namespace limpid::mpi
