// Memcheck takes a jump between two stacks that lie close together for a frame that comes or goes,
// unless it has been told of both.

#include <dlfcn.h>
#include <ucontext.h>
#include <valgrind/valgrind.h>

#include <array>
#include <cstdarg>
#include <tuple>

extern "C" [[gnu::visibility("default")]] void makecontext(ucontext_t* context, void (*start)(),
                                                           int count, ...) noexcept {
  static auto* const next = reinterpret_cast<decltype(&makecontext)>(dlsym(RTLD_NEXT, __func__));
  char* const stack = static_cast<char*>(context->uc_stack.ss_sp);
  (void)VALGRIND_STACK_REGISTER(stack, stack + context->uc_stack.ss_size - 1);
  std::array<long, 32> arguments{};
  va_list given;
  va_start(given, count);
  for (int i = 0; i < count && i < std::ssize(arguments); ++i) arguments[i] = va_arg(given, long);
  va_end(given);
  std::apply([&](auto... all) { next(context, start, count, all...); }, arguments);
}
