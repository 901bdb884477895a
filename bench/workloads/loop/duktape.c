// Runs a script.

#include <duktape.h>

#include "driver.h"

static uint64_t Work(const char* input, size_t size) {
  duk_context* context = duk_create_heap_default();
  if (duk_peval_lstring(context, input, size) != 0) abort();
  const uint64_t digest = duk_to_uint32(context, -1);
  duk_destroy_heap(context);
  return digest;
}

int main(int argc, char** argv) { return Drive(argc, argv); }
