#ifndef SLIMPROF_BASE_ERRORS_H_
#define SLIMPROF_BASE_ERRORS_H_

#include <utility>

#include "absl/status/status.h"

#define SLIMPROF_CONCAT_TOKENS(a, b) a##b
#define SLIMPROF_CONCAT(a, b) SLIMPROF_CONCAT_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are declarations.
#define SLIMPROF_RETURN_IF_ERROR(status, expression)                     \
  do {                                                                   \
    if (absl::Status status = (expression); !status.ok()) [[unlikely]] { \
      return status;                                                     \
    }                                                                    \
  } while (false)

#define SLIMPROF_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) [[unlikely]] {                            \
    return std::move(result).status();                        \
  }                                                           \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_IF_ERROR(expression)                                     \
  SLIMPROF_RETURN_IF_ERROR(SLIMPROF_CONCAT(macro_status_, __COUNTER__), \
                           expression)

// Expands to several statements.
#define ASSIGN_OR_RETURN(target, expression)                             \
  SLIMPROF_ASSIGN_OR_RETURN(SLIMPROF_CONCAT(macro_result_, __COUNTER__), \
                            target, expression)

#endif  // SLIMPROF_BASE_ERRORS_H_
