#ifndef READER_PRINT_FUNCTION_H_
#define READER_PRINT_FUNCTION_H_

#include <string>

#include "absl/status/status.h"

// Reads the profile at `path` into the backend `kind`, and prints one function.
absl::Status PrintFunction(const char* kind, const char* path,
                           const std::string& name);

#endif  // READER_PRINT_FUNCTION_H_
