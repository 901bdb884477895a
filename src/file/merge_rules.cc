#include "file/merge_rules.h"

#include <filesystem>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"

namespace slimprof::internal {

void ConflictLog::Add(Conflict conflict) {
  constexpr size_t kMostLines = 50;
  const auto [place, is_new] =
      places_.try_emplace(conflict.function, places_.size());
  if (place->second >= kMostLines) return;
  if (is_new) return lines_.push_back(std::move(conflict));
  uint64_t& left_out = lines_[place->second].left_out;
  left_out = SaturatingAdd(left_out, conflict.left_out);
}

absl::Status ConflictLog::Report(const WarningHandler& warn) const {
  for (const Conflict& line : lines_) {
    RETURN_IF_ERROR(ReportLoss(
        warn, line.loser, ": ", line.function, ": ", line.words,
        line.left_out == 0 ? "" : Cat("; left out ", line.left_out, " ", lost_),
        "; ", line.winner, " wins"));
  }
  if (const size_t rest = places_.size() - lines_.size(); rest != 0) {
    Warn(warn, rest, rest == 1 ? " more function has" : " more functions have",
         " such a mismatch");
  }
  return absl::OkStatus();
}

absl::Status CheckReplacement(
    const std::string& path,
    absl::FunctionRef<absl::Status(const WarningHandler& warn)> read,
    absl::FunctionRef<bool()> leaves_no_function,
    absl::FunctionRef<absl::StatusOr<std::string>()> find_loss) {
  std::error_code error;
  if (std::filesystem::is_empty(path, error)) return absl::OkStatus();
  std::string loss;
  absl::Status status =
      read([&loss](std::string_view) { loss = "not all of it could be read"; });
  if (absl::IsResourceExhausted(status)) return status;
  if (!status.ok()) {
    loss = "it could not be read";
  } else if (loss.empty() && leaves_no_function()) {
    loss = "no function would be left";
  } else if (loss.empty()) {
    ASSIGN_OR_RETURN(loss, find_loss());
  }
  if (loss.empty()) return absl::OkStatus();
  return FailedPrecondition(PrintablePath(path),
                            ": will not replace this input: ", loss,
                            "; write to another file");
}

}  // namespace slimprof::internal
