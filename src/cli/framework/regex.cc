#include "cli/framework/regex.h"

#include <array>

#include "base/errors.h"

namespace slimprof::internal::cli {
namespace {

absl::StatusOr<std::shared_ptr<regex_t>> CompilePosix(const std::string& text) {
  auto regex = std::make_unique<regex_t>();
  if (const int error =
          regcomp(regex.get(), text.c_str(), REG_EXTENDED | REG_NOSUB);
      error != 0) {
    std::array<char, 200> cause = {};
    regerror(error, regex.get(), cause.data(), cause.size());
    return InvalidArgument(cause.data());
  }
  return std::shared_ptr<regex_t>(regex.release(), [](regex_t* compiled) {
    regfree(compiled);
    delete compiled;
  });
}

}  // namespace

absl::StatusOr<Regex> Regex::Compile(const std::string& text) {
  Regex regex;
  regex.parts_.literal = text;
  if (text.empty() || text.starts_with('?')) return regex;
  const auto compile = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(regex.parts_, TranslateLlvmRegex(text));
    if (regex.parts_.has_operators) {
      ASSIGN_OR_RETURN(regex.compiled_, CompilePosix(regex.parts_.text));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithPrefix("invalid pattern " + Quote(text), compile()));
  return regex;
}

bool Regex::Matches(std::string_view text) const {
  if (compiled_ != nullptr)
    return regexec(compiled_.get(), std::string(text).c_str(), 0, nullptr, 0) ==
           0;
  return parts_.anchored ? text == parts_.literal
                         : text.find(parts_.literal) != std::string_view::npos;
}

}  // namespace slimprof::internal::cli
