{
  global: MPI_*; PMPI_*; limpid_MPI_*; extern "C++" { limpid::foreign::*; };
  local: *;
};
