# An ordinary project that knows nothing of Limpid.
cmake_minimum_required(VERSION 3.18)
project(ring C)
find_package(MPI REQUIRED)

add_executable(ring ring.c)
target_link_libraries(ring MPI::MPI_C)

enable_testing()
foreach(ranks 2 3)
  add_test(NAME pass_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:ring> pass)
endforeach()
add_test(NAME sum COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:ring> sum)
