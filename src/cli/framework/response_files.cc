#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "cli/framework/flags.h"
#include "file/lists.h"

namespace slimprof::internal::cli {
namespace {

// As LLVM does it: either kind of quote groups, and a backslash escapes.
Words Split(std::string_view text) {
  Words words;
  std::string word;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      word += text[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote != 0 || !absl::ascii_isspace(c)) {
      word += c;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, ""));
    }
  }
  if (!word.empty()) words.push_back(word);
  return words;
}

class Expander {
 public:
  explicit Expander(Words& files) : files_(files) {}

  absl::Status Expand(const Words& words) {
    for (const std::string& word : words) {
      flags_ended_ = flags_ended_ || word == "--";
      std::error_code error;
      if (!flags_ended_ && word.starts_with('@') &&
          std::filesystem::exists(word.substr(1), error)) {
        RETURN_IF_ERROR(Include(word.substr(1)));
      } else {
        result_.push_back(word);
      }
    }
    return absl::OkStatus();
  }

  Words& result() { return result_; }

 private:
  absl::Status Include(const std::string& path) {
    if (std::ranges::count(open_files_, path) != 0) {
      return InvalidArgument(PrintablePath(path),
                             ": the response file includes itself");
    }
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
    files_.push_back(path);
    open_files_.push_back(path);
    RETURN_IF_ERROR(Expand(Split(text)));
    open_files_.pop_back();
    return absl::OkStatus();
  }

  Words& files_;
  Words result_;
  Words open_files_;
  bool flags_ended_ = false;
};

}  // namespace

absl::StatusOr<Words> ExpandResponseFiles(const Words& words, Words& files) {
  Expander expander(files);
  RETURN_IF_ERROR(expander.Expand(words));
  return std::move(expander.result());
}

}  // namespace slimprof::internal::cli
