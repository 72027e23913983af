#include "function/time/zone_names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// The name's slot, or the empty one where it would go.
static const sne_named_zone **slot_for(const sne_zone_names *names, const uint8_t *name,
                                       size_t size) {
  for (size_t at = XXH3_64bits(name, size);; at++) {
    const sne_named_zone **slot = &names->slots[at & names->mask];
    if (!*slot || ((*slot)->name_size == size && memcmp((*slot)->name, name, size) == 0)) {
      return slot;
    }
  }
}

const sne_named_zone *sne_zone_names_find(const sne_zone_names *names, const sne_string *name) {
  return *slot_for(names, sne_string_data(name), name->length);
}

sne_status sne_zone_names_bind(sne_binding *binding) {
  const sne_named_zone *zones = (const sne_named_zone *)binding->plan->tables[1].data;
  const size_t count = binding->plan->tables[1].len / sizeof *zones;
  sne_zone_names *names;
  const size_t size = sizeof *names + binding->argument_count * sizeof *names->constants;
  SNE_ASSIGN(names, sne_memory_allocate_zeroed(binding->memory, size));
  names->mask = sne_next_power_of_two(2 * count) - 1;
  SNE_NEW(names->slots, binding->memory, names->mask + 1);
  for (size_t i = 0; i < count; i++)
    *slot_for(names, zones[i].name, zones[i].name_size) = &zones[i];
  for (uint32_t i = 0; i < binding->argument_count; i++) {
    const sne_vector *argument = &binding->arguments[i];
    if (!argument->is_constant || argument->type->kind != SNE_STRING) continue;
    names->constants[i] = sne_zone_names_find(names, argument->values);
  }
  binding->state = names;
  return SNE_OK;
}
