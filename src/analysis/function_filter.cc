#include "analysis/function_filter.h"

#include <charconv>
#include <cstdint>
#include <utility>

#include "base/errors.h"
#include "file/lists.h"
#include "spelling/regex.h"

namespace slimprof::internal::cli {
namespace {

Guid GuidOfListed(std::string_view name) {
  uint64_t number = 0;
  const char* const end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data(), end, number);
  return error == std::errc() && stop == end ? Guid{number} : GuidOf(name);
}

absl::StatusOr<FilterFlags::Matcher> CompileRegex(const std::string& text) {
  ASSIGN_OR_RETURN(const Regex regex, Regex::Compile(text));
  return FilterFlags::Matcher(
      [regex](std::string_view key) { return regex.Matches(key); });
}

}  // namespace

absl::Status NameList::Read() {
  for (const std::string& file : files) {
    // ARM64EC's names begin with "#".
    ASSIGN_OR_RETURN(const auto lines, ReadList(file, Comments::kNone));
    for (const ListLine& line : lines) guids_.insert(GuidOfListed(line.text));
  }
  return absl::OkStatus();
}

bool NameList::Has(std::string_view name) const {
  return !guids_.empty() && !name.empty() &&
         guids_.contains(GuidOfListed(name));
}

void FunctionLists::Define(Flags& flags) {
  flags.Add("function-list=FILE", &keep_.files,
            "Take the functions that FILE names, one a line");
  flags.Add("no-function-list=FILE", &drop_.files,
            "Leave out the functions that FILE names");
}

absl::Status FunctionLists::Read() {
  RETURN_IF_ERROR(keep_.Read());
  return drop_.Read();
}

void FilterFlags::Define(Flags& flags) {
  flags.Add("function=REGEX", &keep_, "Keep only the functions that match");
  flags.Add("no-function=REGEX", &drop_, "Drop the functions that match");
  lists_.Define(flags);
}

Words FilterFlags::files() const {
  Words files = lists_.keep().files;
  const Words& more = lists_.drop().files;
  files.insert(files.end(), more.begin(), more.end());
  return files;
}

absl::Status FilterFlags::CompilePatterns(const Compiler& compile) {
  for (const auto& [text, matcher] :
       {std::pair(&keep_, &keeps_), std::pair(&drop_, &drops_)}) {
    if (text->empty()) continue;
    ASSIGN_OR_RETURN(*matcher, compile ? compile(*text) : CompileRegex(*text));
  }
  return absl::OkStatus();
}

bool FilterFlags::Keeps(std::string_view key) const {
  return lists_.Selects(keeps_ ? std::optional(keeps_(key)) : std::nullopt,
                        key) &&
         !(drops_ && drops_(key));
}

bool FilterFlags::Count(std::string_view key, std::string_view name) {
  const auto matches = keeps_ ? std::optional(keeps_(key)) : std::nullopt;
  const bool dropped = drops_ && drops_(key);
  kept_ |= matches == true;
  dropped_ |= dropped;
  kept_by_list_ = kept_by_list_ || lists_.Keeps(key, name);
  const bool stays = !dropped && lists_.Selects(matches, key, name);
  ++functions_;
  filtered_ += stays ? 0 : 1;
  return stays;
}

// A list of what to leave out may well name nothing that ran.
void FilterFlags::Report(Console& console) const {
  if (keeps_ && !kept_)
    console.Warn("--function: no name matches ", Quote(keep_));
  if (drops_ && !dropped_)
    console.Warn("--no-function: no name matches ", Quote(drop_));
  if (lists_.keep().given() && !kept_by_list_)
    console.Warn("--function-list: the profile has none of these functions");
  console.Note(filtered_, " of ", functions_,
               " functions in the original profile are filtered.");
}

}  // namespace slimprof::internal::cli
