// Each rank writes a column of a dataset, and reads that of the next rank.

#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>

enum { kRows = 1000 };

static void Transfer(hid_t dataset, int column, int* numbers, int writes) {
  const hsize_t start[] = {0, (hsize_t)column};
  const hsize_t shape[] = {kRows, 1};
  const hid_t in_file = H5Dget_space(dataset);
  const hid_t in_memory = H5Screate_simple(1, shape, NULL);
  const hid_t collectively = H5Pcreate(H5P_DATASET_XFER);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, shape, NULL);
  H5Pset_dxpl_mpio(collectively, H5FD_MPIO_COLLECTIVE);
  if (writes) H5Dwrite(dataset, H5T_NATIVE_INT, in_memory, in_file, collectively, numbers);
  if (!writes) H5Dread(dataset, H5T_NATIVE_INT, in_memory, in_file, collectively, numbers);
  H5Pclose(collectively);
  H5Sclose(in_memory);
  H5Sclose(in_file);
  H5Dclose(dataset);
}

int main(int argc, char** argv) {
  int rank;
  int size;
  int numbers[kRows];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  const hsize_t shape[] = {kRows, (hsize_t)size};
  const hid_t space = H5Screate_simple(2, shape, NULL);
  hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, access);
  for (int row = 0; row < kRows; ++row) numbers[row] = row * size + rank;
  Transfer(H5Dcreate2(file, "table", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
           rank, numbers, 1);
  H5Fclose(file);

  const int next = (rank + 1) % size;
  file = H5Fopen(argv[1], H5F_ACC_RDONLY, access);
  Transfer(H5Dopen2(file, "table", H5P_DEFAULT), next, numbers, 0);
  int right = 0;
  for (int row = 0; row < kRows; ++row) right += numbers[row] == row * size + next;
  printf("%d right\n", right);
  H5Fclose(file);
  H5Sclose(space);
  H5Pclose(access);
  return MPI_Finalize();
}
