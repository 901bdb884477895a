#ifndef SLIMPROF_CLI_FRAMEWORK_PRINTER_H_
#define SLIMPROF_CLI_FRAMEWORK_PRINTER_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/counts.h"
#include "base/strings.h"
#include "slimprof/common.h"
#include "slimprof/output.h"

namespace slimprof::internal::cli {

// `text` as it is, or escaped if it has a byte that a terminal might obey.
std::string Visible(std::string_view text);

// "12.50%".
std::string Percent(double share, int decimals = 2);

// Warns if `sum`, of counts from the file `path`, has stopped at its limit.
void WarnIfSaturated(const WarningHandler& warn, std::string_view path,
                     uint64_t sum);

// Buffers a report. The first failed write is kept, and ends all others.
class Printer {
 public:
  Printer(std::unique_ptr<Output> output, bool escape_names)
      : output_(std::move(output)), escape_names_(escape_names) {}

  template <typename... Pieces>
  void Put(const Pieces&... pieces) {
    absl::StrAppend(&buffer_, Piece(pieces)...);
    if (buffer_.size() >= kFlushBytes) Flush();
  }
  // For much text at once, which is not copied.
  absl::Status PutBlock(std::string_view text);
  // Puts each line through Visible().
  void PutVisibleLines(std::string_view text);
  // A line of cells, each at its column or else one blank after the last.
  void PutRow(std::initializer_list<std::pair<size_t, std::string>> cells);

  // `name`, through Visible() if this printer escapes names.
  std::string Shown(std::string name) const {
    return escape_names_ ? Visible(name) : std::move(name);
  }
  bool escape_names() const { return escape_names_; }

  const absl::Status& status() const { return status_; }
  absl::Status Commit();

 private:
  static constexpr size_t kFlushBytes = size_t{1} << 16;

  void Flush();

  std::unique_ptr<Output> output_;
  bool escape_names_;
  std::string buffer_;
  absl::Status status_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_PRINTER_H_
