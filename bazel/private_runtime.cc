// Valgrind has the shared C++ runtime free its reserve for exceptions, but cannot find a private
// one.
namespace __gnu_cxx {       // NOLINT(bugprone-reserved-identifier)
void __freeres() noexcept;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
}

namespace {

[[gnu::destructor(101)]] void FreeExceptionReserve() { __gnu_cxx::__freeres(); }

}  // namespace
