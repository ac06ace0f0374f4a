{
  global:
    MPI*; PMPI_*; OMPI_*; ompi_*; mpi*; pmpi*; limpid_*; __mpi_*; _ZN3MPI*;
  local: *;
};
