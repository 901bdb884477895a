#include "io/text/grammar.h"

#include <algorithm>
#include <string>

namespace slimprof::internal {
namespace {

bool IsWritableCount(std::string_view name) {
  if (name.empty() || name.front() == ' ' || name.front() == ':') return false;
  if (name.find(' ') == kNotFound) return true;
  const std::string entry = std::string(name) + ":0";
  std::string_view text = entry;
  std::string_view parsed;
  uint64_t count = 0;
  return ConsumeNamedCount(text, parsed, count) && parsed == name;
}

}  // namespace

bool IsIgnorable(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t");
  return first == kNotFound ||
         (line[first] == '#' && line.find('\r') == kNotFound);
}

bool ConsumeNamedCount(std::string_view& text, std::string_view& name,
                       uint64_t& count) {
  for (size_t colon = text.find(':'); colon != kNotFound && colon > 0;
       colon = text.find(':', colon + 1)) {
    std::string_view rest = text.substr(colon + 1);
    if (ConsumeNumber(rest, count) && (rest.empty() || rest.front() == ' ')) {
      name = text.substr(0, colon);
      text = SkipSpaces(rest);
      return true;
    }
  }
  return false;
}

std::optional<LineLocation> ConsumeCallSite(std::string_view& frame) {
  const size_t colon = frame.rfind(':');
  if (colon == kNotFound) return std::nullopt;
  std::string_view rest = frame.substr(colon + 1);
  LineLocation where;
  if (!ConsumeLocation(rest, where) || !rest.empty()) return std::nullopt;
  frame = frame.substr(0, colon);
  return where;
}

bool IsWritableAsText(std::string_view name, unsigned roles) {
  const auto has = [roles](unsigned role) { return (roles & role) != 0; };
  if (name.find('\n') != kNotFound || name.find('\r') != kNotFound ||
      name.find('\0') != kNotFound) {
    return false;
  }
  if (has(kFunctionRole) && (name.substr(0, 1).find_first_of(" \t#[") == 0 ||
                             name.starts_with(kByteOrderMark))) {
    return false;
  }
  if (has(kFrameRole | kLastFrameRole) &&
      name.find(kFrameSeparator) != kNotFound)
    return false;
  if (std::string_view frame = name;
      has(kLastFrameRole) && ConsumeCallSite(frame)) {
    return false;
  }
  if (has(kInlineeRole) && (name.starts_with(kVtablesKeyword) ||
                            (!name.empty() && IsDigit(name.front()) &&
                             !std::ranges::all_of(name, IsDigit)))) {
    return false;
  }
  return !has(kTargetRole | kVtableRole) || IsWritableCount(name);
}

}  // namespace slimprof::internal
