{
  global: MPI_*; PMPI_*;
  local: *;
};
