#pragma once

// In Fortran, and in some ABIs' C, the predefined callbacks are real functions.
#pragma GCC visibility push(default)
namespace limpid::front {

// Only its address has a meaning.
void NoConversion() asm("mpi_conversion_fn_null_");

}  // namespace limpid::front
#pragma GCC visibility pop
