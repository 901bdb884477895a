// How errors and warnings are made, and passed on.
#ifndef SLIMPROF_BASE_ERRORS_H_
#define SLIMPROF_BASE_ERRORS_H_

#include <new>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/strings.h"
#include "slimprof/common.h"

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

namespace slimprof::internal {

// Each makes its message of `pieces`.
absl::Status InvalidArgument(const auto&... pieces) {
  return absl::InvalidArgumentError(Cat(pieces...));
}
absl::Status DataLoss(const auto&... pieces) {
  return absl::DataLossError(Cat(pieces...));
}
absl::Status FailedPrecondition(const auto&... pieces) {
  return absl::FailedPreconditionError(Cat(pieces...));
}
absl::Status OutOfRange(const auto&... pieces) {
  return absl::OutOfRangeError(Cat(pieces...));
}
absl::Status ResourceExhausted(const auto&... pieces) {
  return absl::ResourceExhaustedError(Cat(pieces...));
}

void Warn(const WarningHandler& warn, const auto&... pieces) {
  if (warn) warn(Cat(pieces...));
}

// "PATH: what `error_number` means".
absl::Status FileError(std::string_view path, int error_number);

// `status` with "`prefix`: " before its message.
absl::Status WithPrefix(std::string_view prefix, const absl::Status& status);

// It allocates nothing: other threads may hold all the memory that there is.
absl::Status OutOfMemoryError();

// Calls `work`, and turns a failed allocation into its error.
template <typename Work, typename... Arguments>
auto CatchOutOfMemory(Work work, Arguments&&... arguments)
    -> std::invoke_result_t<Work, Arguments...> try {
  return work(std::forward<Arguments>(arguments)...);
} catch (const std::bad_alloc&) {
  return OutOfMemoryError();
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_ERRORS_H_
