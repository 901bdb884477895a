#include "trace/line_reader.h"

#include "base/errors.h"
#include "base/text.h"
#include "file/lists.h"

namespace slimprof::internal::trace {

absl::StatusOr<std::string_view> LineReader::Next() {
  constexpr size_t kMaxLineBytes = size_t{16} << 20U;
  while (!ended_) {
    line_.clear();
    ++number_;
    size_t end = 0;
    while (!ended_ && (end = rest_.find('\n')) == std::string_view::npos) {
      line_ += rest_;
      if (line_.size() > kMaxLineBytes)
        return Error(Cat("the line is longer than the limit of ", kMaxLineBytes,
                         " bytes"));
      ASSIGN_OR_RETURN(rest_, stream_.Next());
      ended_ = rest_.empty();
    }
    line_ += rest_.substr(0, end);
    if (!ended_) rest_.remove_prefix(end + 1);
    const std::string_view line =
        StripBlanks(number_ == 1 ? SkipByteOrderMark(line_) : line_);
    if (line.find('\r') != std::string_view::npos) return Error(kBareReturn);
    if (!line.empty()) return line;
  }
  return std::string_view();
}

absl::Status LineReader::Error(std::string_view problem) const {
  return ListError(stream_.path(), number_, std::string(problem));
}

}  // namespace slimprof::internal::trace
