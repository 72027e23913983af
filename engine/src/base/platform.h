// What the engine asks of the compiler and the processor.
#ifndef SNE_BASE_PLATFORM_H
#define SNE_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __int128 sne_int128;
typedef unsigned __int128 sne_uint128;

// A loop body to be specialised by calling it with constants.
#define SNE_INLINE static inline __attribute__((always_inline))
#define SNE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SNE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SNE_UNUSED __attribute__((unused))

#define SNE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SNE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SNE_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define SNE_KB ((size_t)1 << 10)
#define SNE_MB ((size_t)1 << 20)

// SNE_VECTORISED compiles a function twice, portably and for AVX2; the loader picks one.
// SNE_AVX2 marks a function of intrinsics, under `#ifdef __x86_64__`: call it if sne_use_avx2.
#if defined(__SANITIZE_THREAD__)
#define SNE_VECTORISED  // the loader would pick before the sanitiser has started
#elif defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define SNE_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define SNE_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define SNE_VECTORISED
#endif
#define SNE_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

// Set when the library loads. Tests clear it to reach the portable paths.
extern bool sne_use_avx2;

uint64_t sne_clock_nanoseconds(void);

// `multiple` is a power of two.
SNE_INLINE size_t sne_round_up(size_t size, size_t multiple) {
  return (size + multiple - 1) & ~(multiple - 1);
}

SNE_INLINE uint32_t sne_bit_width(uint64_t value) {
  return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

SNE_INLINE size_t sne_next_power_of_two(size_t value) {
  return value <= 1 ? 1 : (size_t)1 << sne_bit_width(value - 1);
}

// Unaligned loads. Every supported processor is little-endian.
SNE_INLINE uint32_t sne_load32(const void *address) {
  uint32_t value;
  memcpy(&value, address, sizeof value);
  return value;
}

SNE_INLINE uint64_t sne_load64(const void *address) {
  uint64_t value;
  memcpy(&value, address, sizeof value);
  return value;
}

SNE_INLINE void sne_store64(void *address, uint64_t value) {
  memcpy(address, &value, sizeof value);
}

#endif
