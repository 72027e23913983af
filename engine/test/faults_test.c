// Whole tasks, with every operator, under each kind of memory pressure; and with a failure at every
// place that allocates, calls the host or reads a file.
//
// A place is a short chain of callers. On first reaching one the process forks: the child has the
// call fail and checks how the task ends, while the parent goes on to the next place.
#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/fixture.h"
#include "support/task_host.h"
#include "table/hash.h"

// From the function that decides, through the wrapper, to the engine's callers.
#define CALLERS 6
#define MAX_PLACES (1U << 16)

static const struct {
  const char *name;
  unsigned spills_under;  // a bit for each pressure
} plans[] = {
#define UNDER(kind) (1U << PRESSURE_##kind)
#define WHEN_SHORT (UNDER(NO_GRANTS) | UNDER(WHILE_READING))
    {"streaming"},
    {"scan"},
    {"blocks"},
    {"broadcast_join"},
    {"aggregate", WHEN_SHORT},
    {"generate", WHEN_SHORT},
    {"hash_join", WHEN_SHORT},
    {"merge_join", UNDER(NO_GRANTS)},
    {"parquet_output", WHEN_SHORT},
    {"shuffle", WHEN_SHORT},
    {"sort", WHEN_SHORT | UNDER(BETWEEN_PIECES)},
    {"sort_twice", WHEN_SHORT | UNDER(SMALL_GRANTS)},
    {"top_n", WHEN_SHORT},
    {"window", WHEN_SHORT},
};

static task_result expected[SNE_LENGTH(plans)];

static bool is_injecting;
static uint64_t places[MAX_PLACES];  // a hash table
static uint32_t place_count;
static uint32_t failed_children;
static sne_status injected;  // SNE_OK in the parent

static bool is_new_place(uint64_t place) {
  size_t slot = place % MAX_PLACES;
  while (places[slot] && places[slot] != place) slot = (slot + 1) % MAX_PLACES;
  if (places[slot]) return false;
  places[slot] = place;
  place_count++;
  return true;
}

__attribute__((noinline)) static bool fails_here(sne_status status) {
  if (!is_injecting) return false;
  void *callers[CALLERS] = {0};
  const int count = backtrace(callers, CALLERS);
  if (!is_new_place(sne_hash_bytes((const uint8_t *)callers, sizeof callers) | 1)) return false;
  const pid_t child = fork();
  if (child == 0) {
    is_injecting = false;
    injected = status;
    return true;
  }
  int how = -1;
  if (child < 0 || waitpid(child, &how, 0) != child || how != 0) {
    failed_children++;
    backtrace_symbols_fd(callers, count, STDERR_FILENO);
  }
  return false;
}

static bool host_fails(void) { return fails_here(SNE_ERROR_HOST); }

// The linker sends the engine's calls here. An arena's allocation fails only with a new chunk, but
// any of them may be the one that needs it.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP_ALLOCATOR(name, parameters, arguments)                           \
  void *__real_##name parameters;                                             \
  void *__wrap_##name parameters {                                            \
    return fails_here(SNE_ERROR_MEMORY) ? refuse() : __real_##name arguments; \
  }

static void *refuse(void) {
  sne_memory memory = {0};
  return sne_memory_allocate(&memory, SIZE_MAX);
}

WRAP_ALLOCATOR(sne_pages_take, (size_t size, bool *is_zeroed), (size, is_zeroed))
WRAP_ALLOCATOR(sne_pages_grow, (void *address, size_t from, size_t to), (address, from, to))
WRAP_ALLOCATOR(sne_arena_allocate, (sne_arena * arena, size_t size), (arena, size))
WRAP_ALLOCATOR(sne_arena_allocate_zeroed, (sne_arena * arena, size_t size), (arena, size))

ssize_t __real_pread(int descriptor, void *buffer, size_t size, off_t offset);
ssize_t __wrap_pread(int descriptor, void *buffer, size_t size, off_t offset) {
  if (!fails_here(SNE_ERROR_IO)) return __real_pread(descriptor, buffer, size, offset);
  errno = EIO;
  return -1;
}

// Only the sanitiser's allocator counts exactly. A weak function that no library defines is NULL.
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);
static size_t malloc_bytes(void) {
  return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}
// NOLINTEND(bugprone-reserved-identifier)

static int lowest_free_descriptor(void) {
  const int descriptor = dup(STDERR_FILENO);
  close(descriptor);
  return descriptor;
}

// What is wrong with how a task ended, or NULL. It may survive a failure, as when the host reads a
// file that the engine could not.
static const char *fault_of(const task_result *result, const task_result *wanted) {
  if (result->granted) return "memory is still granted";
  if (sne_memory_in_use()) return "the engine still holds memory";
  if (result->status == SNE_OK) {
    if (result->must_fail) return "the host's failure was ignored";
    const bool is_right =
        result->row_count == wanted->row_count && result->digest == wanted->digest;
    return is_right ? NULL : "the rows are wrong";
  }
  if (result->status != injected) return "the status is not the failure's";
  const char *cause = injected == SNE_ERROR_HOST ? "the host failed" : "the system refused";
  return strstr(sne_error_message(), cause) ? NULL : "the message does not name the cause";
}

static task_result check_run(size_t plan, pressure kind, bool injects) {
  const size_t allocated = malloc_bytes();
  const int descriptor = lowest_free_descriptor();
  is_injecting = injects;
  const task_result result = task_host_run(plans[plan].name, kind, host_fails);
  is_injecting = false;
  sne_release_idle(0);
  if (!injects && kind == PRESSURE_NONE) expected[plan] = result;
  const char *fault = fault_of(&result, &expected[plan]);
  if (!fault && malloc_bytes() != allocated) fault = "a library's memory leaked";
  if (!fault && lowest_free_descriptor() != descriptor) fault = "a file is still open";
  if (fault) {
    (void)fprintf(stderr, "%s under pressure %d: %s; the message is \"%s\"\n", plans[plan].name,
                  kind, fault, sne_error_message());
  }
  if (injected != SNE_OK) _exit(fault != NULL);
  assert_null(fault);
  return result;
}

static void gives_the_same_rows_under_any_pressure(SNE_UNUSED void **state) {
  for (size_t plan = 0; plan < SNE_LENGTH(plans); plan++) {
    const task_result roomy = check_run(plan, PRESSURE_NONE, false);
    assert_true(roomy.row_count > 0 && roomy.spilled_bytes == 0);
    for (pressure kind = PRESSURE_NO_GRANTS; kind < PRESSURE_COUNT; kind++) {
      const bool must_spill = plans[plan].spills_under >> kind & 1;
      if (!check_run(plan, kind, false).spilled_bytes && must_spill) {
        fail_msg("%s did not spill under pressure %d", plans[plan].name, kind);
      }
    }
  }
}

static void ends_cleanly_after_any_failure(SNE_UNUSED void **state) {
  for (size_t plan = 0; plan < SNE_LENGTH(plans); plan++) {
    for (pressure kind = PRESSURE_NONE; kind < PRESSURE_COUNT; kind++) {
      if (kind == PRESSURE_NONE || plans[plan].spills_under >> kind & 1)
        check_run(plan, kind, true);
    }
  }
  print_message("Injected a failure at %u places\n", place_count);
  assert_int_equal(failed_children, 0);
  assert_true(place_count > 300);
}

static int set_up(void **state) {
  void *caller;
  backtrace(&caller, 1);  // its first use loads a library
  const int status = task_host_make_inputs(state);
  sne_release_idle(0);
  return status;
}

// Forking copies the page tables of whatever the sanitiser holds back.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
  return "quarantine_size_mb=16";
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_the_same_rows_under_any_pressure),
      cmocka_unit_test(ends_cleanly_after_any_failure),
  };
  return cmocka_run_group_tests(tests, set_up, task_host_free_inputs);
}
