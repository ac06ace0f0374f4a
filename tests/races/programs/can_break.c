// Succeeds if the kernel gives this process a hardware breakpoint that sends a signal.

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  static char byte;
  const struct perf_event_attr wish = {.type = PERF_TYPE_BREAKPOINT,
                                       .size = sizeof wish,
                                       .bp_type = HW_BREAKPOINT_W,
                                       .bp_addr = (unsigned long)&byte,
                                       .bp_len = 1,
                                       .sample_period = 1,
                                       .exclude_kernel = 1,
                                       .exclude_hv = 1,
                                       .sigtrap = 1,
                                       .remove_on_exec = 1};
  return syscall(SYS_perf_event_open, &wish, 0, -1, -1, 0) < 0;
}
