#include "cli/framework/printer.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/counts.h"
#include "base/strings.h"

namespace slimprof::internal::cli {

std::string Visible(std::string_view text) {
  return IsPlainText(text) ? std::string(text) : Printable(text);
}

std::string Percent(double share, int decimals) {
  return absl::StrFormat("%.*f%%", decimals, share * 100);
}

void WarnIfSaturated(const WarningHandler& warn, std::string_view path,
                     uint64_t sum) {
  if (sum != kMaxCount) return;
  warn(
      PrintablePath(path) +
      ": the counts add up to 2^64-1 or more, so the sums shown are saturated");
}

void Printer::PutRow(
    std::initializer_list<std::pair<size_t, std::string>> cells) {
  std::string line;
  for (const auto& [column, text] : cells) {
    if (column != 0) line.resize(std::max(column, line.size() + 1), ' ');
    line += text;
  }
  Put(line, "\n");
}

void Printer::PutVisibleLines(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    Put(Visible(line), "\n");
  }
}

absl::Status Printer::PutBlock(std::string_view text) {
  Flush();
  if (status_.ok()) status_ = output_->Append(text);
  return status_;
}

absl::Status Printer::Commit() {
  Flush();
  return status_.ok() ? output_->Commit() : status_;
}

void Printer::Flush() {
  if (status_.ok()) status_ = output_->Append(buffer_);
  buffer_.clear();
}

}  // namespace slimprof::internal::cli
