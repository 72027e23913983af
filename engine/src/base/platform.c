#include "base/platform.h"

#include <time.h>

#include "sne.h"

bool sne_use_avx2;

#ifdef __x86_64__
__attribute__((constructor)) static void detect_instructions(void) {
  __builtin_cpu_init();
  sne_use_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif

const char *sne_instruction_set(void) { return sne_use_avx2 ? "avx2" : "portable"; }

uint64_t sne_clock_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
