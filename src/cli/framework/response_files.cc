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

// Appends to `expanded`. `including` has the files that `words` lie within.
absl::Status Expand(const Words& words, Words& including, Words& files,
                    Words& expanded) {
  for (const std::string& word : words) {
    std::error_code error;
    if (!word.starts_with('@') || std::ranges::count(expanded, "--") != 0 ||
        !std::filesystem::exists(word.substr(1), error)) {
      expanded.push_back(word);
      continue;
    }
    const std::string path = word.substr(1);
    if (std::ranges::count(including, path) != 0) {
      return InvalidArgument(PrintablePath(path),
                             ": the response file includes itself");
    }
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
    files.push_back(path);
    including.push_back(path);
    RETURN_IF_ERROR(Expand(Split(text), including, files, expanded));
    including.pop_back();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Words> ExpandResponseFiles(const Words& words, Words& files) {
  Words including;
  Words expanded;
  RETURN_IF_ERROR(Expand(words, including, files, expanded));
  return expanded;
}

}  // namespace slimprof::internal::cli
