#include "analysis/search/pattern.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/errors.h"
#include "demangle/demangle.h"
#include "io/decimal_guids.h"
#include "names/name_table.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {
namespace {

struct KeyFrame {
  std::string_view name;
  std::string_view location;  // With its colon, or empty.
  std::optional<Guid> guid;   // If that is all that `name` gives.
};

std::vector<KeyFrame> SplitKey(std::string_view key) {
  std::vector<KeyFrame> frames;
  while (true) {
    const size_t end = key.find(kFrameSeparator);
    const std::string_view frame = key.substr(0, end);
    size_t colon = frame.find_last_not_of("0123456789.");
    if (colon == std::string_view::npos || frame[colon] != ':' ||
        colon + 1 == frame.size()) {
      colon = frame.size();
    }
    const std::string_view name = frame.substr(0, colon);
    frames.push_back({name, frame.substr(colon), ParseGuid(name)});
    if (end == std::string_view::npos) return frames;
    key.remove_prefix(end + kFrameSeparator.size());
  }
}

// Whether `text` occurs in `key`, apart from the frames that are GUIDs.
bool OccursInNames(std::string_view text, std::string_view key,
                   std::span<const KeyFrame> frames) {
  size_t begin = 0;
  for (const KeyFrame& frame : frames) {
    if (!frame.guid) continue;
    const auto end = static_cast<size_t>(frame.name.data() - key.data());
    if (key.substr(begin, end - begin).find(text) != std::string_view::npos)
      return true;
    begin = end + frame.name.size() + frame.location.size();
  }
  return key.find(text, begin) != std::string_view::npos;
}

}  // namespace

std::string_view FunctionOfContext(std::string_view key) {
  const std::string_view last = LastFrame(key);
  return last.size() == key.size() ? std::string_view() : last;
}

bool HasGuidNames(const Profile& profile) {
  return DataOf(profile).functions->names().guid_only_count() != 0;
}

absl::StatusOr<Pattern> Pattern::Compile(const std::string& text) {
  ASSIGN_OR_RETURN(Regex regex, Regex::Compile(text));
  return Pattern(text, std::move(regex));
}

Pattern::Pattern(std::string text, Regex regex)
    : text_(std::move(text)), regex_(std::move(regex)) {
  const std::string& literal = regex_.literal();
  Frames context;
  for (const KeyFrame& frame : SplitKey(literal)) {
    context.push_back({std::string(frame.name),
                       frame.guid.value_or(GuidOf(frame.name)),
                       std::string(frame.location)});
  }
  if (context.front().name != literal)
    contexts_.push_back({{literal, GuidOf(literal), ""}});
  contexts_.push_back(std::move(context));
}

absl::Status Pattern::CheckCanMatch(const Profile& profile) const {
  if (!regex_.has_operators() || !HasGuidNames(profile))
    return absl::OkStatus();
  // Names such as "f.cold" hold operators. Only the profile can tell them from
  // expressions.
  const SourcePtr source = DataOf(profile).functions;
  const auto is_known = [&source](const Frame& frame) {
    return source->names().Find(frame.guid).has_value();
  };
  for (const Frames& context : contexts_) {
    if (std::ranges::all_of(context, is_known)) return absl::OkStatus();
  }
  return InvalidArgument(
      "the pattern ", Quote(text_),
      " cannot be matched against MD5 names: give a whole name, bare or "
      "between ^ and $, with a backslash before each special character, "
      "or several with merge --function-list");
}

bool Pattern::Matches(const std::string& key) const {
  const std::vector<KeyFrame> frames = SplitKey(key);
  const auto is_same = [this](const Frame& wanted, const KeyFrame& frame) {
    if (frame.location != wanted.location &&
        (regex_.anchored() || !wanted.location.empty())) {
      return false;
    }
    if (frame.guid) return *frame.guid == wanted.guid;
    return ParseGuid(wanted.name) ? GuidOf(frame.name) == wanted.guid
                                  : frame.name == wanted.name;
  };
  // Without a GUID, an expression means no more than it does to LLVM.
  if (!regex_.has_operators() ||
      std::ranges::any_of(frames, [](const KeyFrame& frame) {
        return frame.guid.has_value();
      })) {
    for (const Frames& context : contexts_) {
      if (regex_.anchored() && context.size() != frames.size()) continue;
      for (size_t i = 0; i + context.size() <= frames.size(); ++i) {
        if (std::ranges::equal(
                context, std::span(frames).subspan(i, context.size()), is_same))
          return true;
      }
    }
  }
  // The digits of a hash say nothing of the name.
  if (regex_.has_operators() && ParseGuid(key) >= Guid{kLeastLargeGuid})
    return false;
  if (regex_.has_operators() || regex_.anchored()) return regex_.Matches(key);
  return OccursInNames(regex_.literal(), key, frames);
}

}  // namespace slimprof::internal
