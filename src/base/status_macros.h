#ifndef SLIMPROF_BASE_STATUS_MACROS_H_
#define SLIMPROF_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define RETURN_IF_ERROR(expression)                                   \
  do {                                                                \
    if (absl::Status macro_status = (expression); !macro_status.ok()) \
        [[unlikely]] {                                                \
      return macro_status;                                            \
    }                                                                 \
  } while (false)

#define SLIMPROF_CONCAT_TOKENS(a, b) a##b
#define SLIMPROF_CONCAT(a, b) SLIMPROF_CONCAT_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SLIMPROF_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) [[unlikely]] {                            \
    return std::move(result).status();                        \
  }                                                           \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

// Expands to several statements.
#define ASSIGN_OR_RETURN(target, expression)                                  \
  SLIMPROF_ASSIGN_OR_RETURN(SLIMPROF_CONCAT(macro_result_, __LINE__), target, \
                            expression)

#endif  // SLIMPROF_BASE_STATUS_MACROS_H_
