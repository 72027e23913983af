// Signals belong to the JVM. On Arm, OpenSSL 3.0 replaces the handler of SIGILL for a moment as it
// loads, though it probes for no instruction on Linux. The JVM leaves outdated compiled code by
// that signal, so a thread that did so just then would crash. The linker sends the call here.
#include <signal.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
  (void)number;
  (void)action;
  if (previous) *previous = (struct sigaction){0};
  return 0;
}
