#include "cli/pattern.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/strings.h"
#include "slimprof/name.h"

namespace slimprof::cli {

absl::StatusOr<Pattern> Pattern::Compile(const std::string& text) {
  Pattern pattern;
  pattern.text_ = text;
  pattern.guid_ = absl::StrCat(static_cast<uint64_t>(GuidOf(text)));
  if (text.starts_with('?')) return pattern;
  auto regex = std::make_unique<regex_t>();
  if (const int error =
          regcomp(regex.get(), text.c_str(), REG_EXTENDED | REG_NOSUB);
      error != 0) {
    std::array<char, 200> cause = {};
    regerror(error, regex.get(), cause.data(), cause.size());
    return absl::InvalidArgumentError(absl::StrCat(
        "invalid pattern ", internal::Quote(text), ": ", cause.data()));
  }
  pattern.regex_ = {regex.release(), [](regex_t* compiled) {
                      regfree(compiled);
                      delete compiled;
                    }};
  return pattern;
}

bool Pattern::Matches(const std::string& name) const {
  if (name == guid_) return true;
  if (regex_ == nullptr) return name.find(text_) != std::string::npos;
  return regexec(regex_.get(), name.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace slimprof::cli
