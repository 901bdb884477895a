#include "analysis/remapping.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/strings.h"
#include "demangle/demangle.h"

namespace slimprof::internal::analysis {
namespace {

// What stays of `name` from build to build. Demangling drops Rust's hashes.
std::string StablePart(std::string_view name) {
  const std::string_view stem = NameParts(WithoutFile(name)).stem;
  return IsRustName(stem) ? Demangle(stem) : std::string(stem);
}

// What in the name of a local function stands for its source file.
std::string FileMark(std::string_view name) {
  const std::string_view function = WithoutFile(name);
  return Cat(name.substr(0, name.size() - function.size()),
             NameParts(function).unique);
}

std::string_view WithoutClone(std::string_view name) {
  name.remove_suffix(NameParts(WithoutFile(name)).clone.size());
  return name;
}

}  // namespace

bool IsCloneName(std::string_view name) {
  // Other dots are part of the name, as in Go.
  constexpr std::array kMarks = {".cold",        ".constprop.", ".isra.",
                                 ".llvm.",       ".lto_priv.",  ".part.",
                                 ".specialized."};
  const std::string_view clone = NameParts(WithoutFile(name)).clone;
  return std::ranges::any_of(
      kMarks, [clone](const char* mark) { return clone.starts_with(mark); });
}

void Remapping::AddOld(std::string_view name, uint64_t hash) {
  if (WithoutClone(name) != name && !IsCloneName(name)) return;
  has_rust_ |= IsRustName(name);
  namesakes_[{StablePart(name), hash}].old_names.emplace(name);
}

void Remapping::AddNew(std::string_view name, uint64_t hash) {
  if (WithoutClone(name) != name || (!has_rust_ && IsRustName(name))) return;
  if (const auto found = namesakes_.find({StablePart(name), hash});
      found != namesakes_.end())
    found->second.new_names.emplace(name);
}

void Remapping::PairByName() {
  for (const auto& [key, namesakes] : namesakes_) {
    const auto& [old_names, new_names] = namesakes;
    if (new_names.empty()) continue;
    const std::string& first = *new_names.begin();
    // Local functions whose names have no mark share one profile.
    const bool is_shared = !IsRustName(first) && FileMark(first).empty();
    const bool is_unambiguous =
        new_names.size() == 1 &&
        (is_shared ||
         WithoutClone(*old_names.begin()) == WithoutClone(*old_names.rbegin()));
    for (const std::string& name : old_names) {
      if (is_unambiguous) {
        Pair(name, first);
      } else if (!pairs_.contains(name)) {
        undecided_.try_emplace(name, key);
      }
    }
  }
  PairBySource();
}

void Remapping::PairBySource() {
  // The new mark of each old one. None if its functions have gone to several.
  std::map<std::string, std::optional<std::string>> sources;
  for (const auto& [old_name, new_name] : pairs_) {
    // Rust's mark is that of a code generation unit, and those vary by build.
    if (IsRustName(old_name) || FileMark(old_name).empty()) continue;
    std::optional<std::string>& source =
        sources.try_emplace(FileMark(old_name), FileMark(new_name))
            .first->second;
    if (source != FileMark(new_name)) source.reset();
  }
  for (const auto& [key, namesakes] : namesakes_) {
    std::map<std::optional<std::string>, std::string_view> by_source;
    for (const std::string& name : namesakes.new_names)
      by_source[FileMark(name)] = name;
    for (const std::string& name : namesakes.old_names) {
      if (const auto found = by_source.find(sources[FileMark(name)]);
          found != by_source.end())
        Pair(name, found->second);
    }
  }
}

void Remapping::Pair(std::string_view old_name, std::string_view new_name) {
  undecided_.erase(pairs_.emplace(old_name, new_name).first->first);
}

bool Remapping::PairWithOneOf(std::string_view old_name,
                              std::span<const std::string_view> names) {
  const auto undecided = undecided_.find(old_name);
  if (undecided == undecided_.end()) return false;
  const Names& candidates = namesakes_.at(undecided->second).new_names;
  std::optional<std::string_view> chosen;
  for (const std::string_view name : names) {
    if (!candidates.contains(name)) continue;
    if (chosen && chosen != name) return false;
    chosen = name;
  }
  if (chosen) Pair(old_name, *chosen);
  return chosen.has_value();
}

const std::string* Remapping::NewName(std::string_view old_name) const {
  const auto pair = pairs_.find(old_name);
  return pair == pairs_.end() ? nullptr : &pair->second;
}

bool Remapping::IsUndecided(std::string_view old_name) const {
  return undecided_.contains(old_name);
}

void Remapping::MoveTo(Fit& fit) && {
  fit.renames = std::move(pairs_);
  for (const auto& [name, key] : undecided_) fit.undecided.push_back(name);
}

}  // namespace slimprof::internal::analysis
