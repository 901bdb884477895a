#include "analysis/remapping.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/errors.h"
#include "cli/framework/printer.h"
#include "slimprof/output.h"
#include "spelling/demangle.h"

namespace slimprof::internal::cli {
namespace {

// Rust's names are demangled without their hashes.
std::string LastingPart(std::string_view name) {
  const std::string_view stem = NameParts(WithoutFile(name)).stem;
  return IsRustName(stem) ? Demangle(stem) : std::string(stem);
}

// What in the name of a local function stands for its source file.
std::string SourceMark(std::string_view name) {
  const std::string_view function = WithoutFile(name);
  return Cat(name.substr(0, name.size() - function.size()),
             NameParts(function).unique);
}

std::string_view WithoutClone(std::string_view name) {
  name.remove_suffix(NameParts(WithoutFile(name)).clone.size());
  return name;
}

// Whether a line of the file would be read back with this name in it.
bool FitsOnALine(std::string_view name) {
  return name.find_first_of("\t\r\n") == std::string_view::npos &&
         !name.empty() && name[0] != '#' && name[0] != ' ' &&
         name.back() != ' ';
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
  namesakes_[{LastingPart(name), hash}].old_names.emplace(name);
}

void Remapping::AddNew(std::string_view name, uint64_t hash) {
  if (WithoutClone(name) != name || (!has_rust_ && IsRustName(name))) return;
  if (const auto found = namesakes_.find({LastingPart(name), hash});
      found != namesakes_.end())
    found->second.new_names.emplace(name);
}

void Remapping::PairByName() {
  for (const auto& [key, namesakes] : namesakes_) {
    const auto& [old_names, new_names] = namesakes;
    if (new_names.empty()) continue;
    const std::string& first = *new_names.begin();
    // Local functions whose names have no mark share one profile.
    const bool is_shared = !IsRustName(first) && SourceMark(first).empty();
    const bool has_no_rival =
        new_names.size() == 1 &&
        (is_shared ||
         WithoutClone(*old_names.begin()) == WithoutClone(*old_names.rbegin()));
    for (const std::string& name : old_names) {
      if (has_no_rival) {
        Pair(name, first);
      } else if (!pairs_.contains(name)) {
        undecided_.try_emplace(name, key);
      }
    }
  }
  PairBySource();
}

void Remapping::PairBySource() {
  // None for a source whose functions have gone to several.
  std::map<std::string, std::optional<std::string>> sources;
  for (const auto& [old_name, new_name] : pairs_) {
    // Rust's mark is that of a code generation unit, which may be cut anew.
    if (IsRustName(old_name) || SourceMark(old_name).empty()) continue;
    std::optional<std::string>& source =
        sources.try_emplace(SourceMark(old_name), SourceMark(new_name))
            .first->second;
    if (source != SourceMark(new_name)) source.reset();
  }
  for (const auto& [key, namesakes] : namesakes_) {
    std::map<std::optional<std::string>, std::string_view> by_source;
    for (const std::string& name : namesakes.new_names)
      by_source[SourceMark(name)] = name;
    for (const std::string& name : namesakes.old_names) {
      if (const auto found = by_source.find(sources[SourceMark(name)]);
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

absl::Status Remapping::Write(const std::string& path, Console& console) const {
  ASSIGN_OR_RETURN(auto output, OpenOutput(path));
  Printer out(std::move(output), /*escape_names=*/false);
  size_t written = 0;
  for (const auto& [old_name, new_name] : pairs_) {
    if (!FitsOnALine(old_name) || !FitsOnALine(new_name)) {
      console.Note("note: a remapping file cannot hold the new name of ",
                   Quote(old_name));
      continue;
    }
    const bool has_space = (old_name + new_name).find(' ') != std::string::npos;
    out.Put(old_name, has_space ? "\t" : " ", new_name, "\n");
    ++written;
  }
  RETURN_IF_ERROR(out.Commit());
  console.Note("note: ", PrintablePath(path), " renames ", written,
               written == 1 ? " function" : " functions",
               "; give it to `slimprof merge -r`");
  if (undecided_.empty()) return absl::OkStatus();
  const std::string& example = undecided_.begin()->first;
  console.Note(
      "note: it leaves out ", undecided_.size(),
      " that cannot be told from their namesakes, such as ", Quote(example),
      IsRustName(example) && !WithoutFile(example).starts_with("_R")
          ? "; with rustc's -Csymbol-mangling-version=v0, the instances "
            "of a generic function have distinct names"
          : "");
  return absl::OkStatus();
}

}  // namespace slimprof::internal::cli
