#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_CAPACITY = 1024 };

static _Thread_local char message[MESSAGE_CAPACITY];

const char *sne_error_message(void) { return message; }

void sne_error_set(const char *format, ...) {
  char formatted[MESSAGE_CAPACITY] = "";
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(formatted, sizeof formatted, format, arguments);
  va_end(arguments);
  memcpy(message, formatted, sizeof message);
}
