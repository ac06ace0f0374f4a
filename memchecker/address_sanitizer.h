#pragma once

#include <cstddef>

// AddressSanitizer's interface. These are null unless the program was built with it.
// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, size_t size);
[[gnu::weak]] void* __asan_region_is_poisoned(void* start, size_t size);
[[gnu::weak]] size_t __asan_get_free_stack(void* address, void** trace, size_t size, int* thread);
[[gnu::weak]] const char* __asan_locate_address(void* address, char* name, size_t name_size,
                                                void** region, size_t* region_size);
[[gnu::weak]] void __asan_report_error(void* pc, void* bp, void* sp, void* address, int is_write,
                                       size_t size);
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
