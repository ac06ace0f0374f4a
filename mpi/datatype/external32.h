#pragma once

#include <string_view>

#include "base/bytes.h"
#include "mpi/datatype/datatype.h"

// The standard's portable representation: big-endian, with fixed sizes. No conversion branches on
// the data, so undefined values pass through in silence.
namespace limpid::mpi::external32 {

inline constexpr std::string_view kName = "external32";

Count SizeOf(const Datatype& basic);

// `native` is the packed form of `count` copies of `type`. A long that does not fit in 32 bits
// loses its upper ones.
void Encode(const Datatype& type, Count count, ConstBytes native, Bytes external);
void Decode(const Datatype& type, Count count, ConstBytes external, Bytes native);

}  // namespace limpid::mpi::external32
