#include "spelling/regex.h"

#include <utility>

#include "base/errors.h"

namespace slimprof::internal::cli {

absl::StatusOr<Regex> Regex::Compile(const std::string& text) {
  Regex regex;
  regex.parts_.literal = text;
  if (text.empty() || text.starts_with('?')) return regex;
  const auto compile = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(regex.parts_, TranslateLlvmRegex(text));
    if (regex.parts_.has_operators) {
      ASSIGN_OR_RETURN(RegexBranches branches,
                       RegexBranches::Compile(regex.parts_));
      regex.compiled_ = std::make_shared<RegexBranches>(std::move(branches));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithPrefix("invalid pattern " + Quote(text), compile()));
  return regex;
}

bool Regex::Matches(std::string_view text) const {
  if (compiled_ != nullptr) return compiled_->Matches(std::string(text));
  return parts_.anchored ? text == parts_.literal
                         : text.find(parts_.literal) != std::string_view::npos;
}

}  // namespace slimprof::internal::cli
