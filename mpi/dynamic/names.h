#pragma once

#include <string>
#include <string_view>

// Published names. They are files in mpi_name_directory if that is set. Otherwise the launcher
// keeps them, or, without one, this process.
namespace limpid::mpi::dynamic {

void PublishName(std::string_view service, std::string_view port);
void UnpublishName(std::string_view service, std::string_view port);
std::string LookUpName(std::string_view service);

}  // namespace limpid::mpi::dynamic
