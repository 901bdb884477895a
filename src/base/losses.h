// The rule for losses, for both kinds of profile: counts, names or symbols may
// be lost only where a warning handler hears of it.
//
// What the caller's options ask for, such as a size limit or skipping bad
// inputs, is no loss. Nor is advice. Those go to Warn().
#ifndef SLIMPROF_BASE_LOSSES_H_
#define SLIMPROF_BASE_LOSSES_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/errors.h"
#include "base/strings.h"
#include "slimprof/common.h"

namespace slimprof::internal {

inline constexpr std::string_view kHowToAcceptLoss =
    "; to accept this loss, pass a `warn` handler";

// Warns of a loss. Without a handler, it is an error.
absl::Status ReportLoss(const WarningHandler& warn, const auto&... pieces) {
  if (!warn) return FailedPrecondition(pieces..., kHowToAcceptLoss);
  warn(Cat(pieces...));
  return absl::OkStatus();
}

// Whether `status` is the error of ReportLoss(). Its input is not a bad one,
// and skipping that would lose more.
inline bool IsRefusedLoss(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) &&
         ToStd(status.message()).ends_with(kHowToAcceptLoss);
}

// The handler for work whose losses do not reach the caller's data, such as a
// trial, or are reported elsewhere.
inline void IgnoreWarning(std::string_view /*message*/) {}

// `relay` if there is a handler to relay to, and else none, so that a step
// whose warnings are held back or reworded still refuses a loss.
template <typename Relay>
WarningHandler RelayTo(const WarningHandler& warn, Relay relay) {
  return warn ? WarningHandler(relay) : nullptr;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_BASE_LOSSES_H_
