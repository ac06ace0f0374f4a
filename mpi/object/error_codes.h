#pragma once

#include <optional>
#include <string>
#include <string_view>

// The library's own error codes are their classes. Users add codes above MPI_ERR_LASTCODE.
namespace limpid::mpi::error_codes {

std::optional<int> ClassOf(int code);

// "MPI_ERR_RANK: invalid rank", or the user's string for a code that the user added.
std::string Describe(int code);

// The same, followed by what went wrong when the library last returned `code`.
std::string DescribeWithLastCause(int code);
void RememberCause(int code, std::string cause);

int AddClass();
int AddCode(int error_class);
void SetString(int code, std::string_view text);
void RemoveClass(int error_class);
void RemoveCode(int code);
void RemoveString(int code);

// The value of the attribute MPI_LASTUSEDCODE.
int& LastUsed();

}  // namespace limpid::mpi::error_codes
