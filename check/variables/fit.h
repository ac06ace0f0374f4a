#pragma once

#include <optional>
#include <string>

#include "check/variables/catalog.h"
#include "mpi/datatype/buffer.h"

// Whether what a call says of some memory fits the variable that is there.
namespace limpid::check::variables {

struct Misfit {
  std::string text;        // It continues a sentence whose subject is the argument.
  const char* doubt = "";  // As a Finding has it.
};

// `span` starts within the variable.
std::optional<Misfit> FindOverrun(const Found& found, ConstBytes span);

// Of the buffer's first elements, as far as they lie in the variable or in what a lead points to.
std::optional<Misfit> FindWrongType(const Found& found, const mpi::ConstBuffer& buffer);

// Unless the variable has an integer or a logical of that size there.
std::optional<Misfit> FindWrongInteger(const Found& found, Address address, int64_t size);

}  // namespace limpid::check::variables
