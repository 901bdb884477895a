#include "analysis/fit.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "demangle/demangle.h"

namespace slimprof {
namespace internal::analysis {
namespace {

// Any program drifts by less than this share, for no common cause.
constexpr double kNotableShare = 0.01;

// What two manglings of one function have in common.
std::string ManglingKey(std::string_view name) {
  std::string text =
      absl::StrReplaceAll(ShortName(NameParts(WithoutFile(name)).stem),
                          {{ToAbsl(kUnreadArguments), ""},
                           {"<", ""},
                           {">", ""},
                           {"std::string::", "std::basic_string::"}});
  // Each standard library has an inline namespace, such as std::__1.
  for (size_t at = 0; (at = text.find("std::__", at)) != std::string::npos;
       at += 5) {
    const size_t end = text.find("::", at + 5);
    if (end != std::string::npos && text.find('_', at + 7) > end)
      text.erase(at + 5, end + 2 - (at + 5));
  }
  return text;
}

// How many bytes `a` and `b` share at their beginnings and at their ends.
size_t SharedEnds(std::string_view a, std::string_view b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first -
          a.rbegin());
}

// Why a function is `new_name` in the program.
Fit::Reason ReasonOfRenaming(std::string_view name, std::string_view new_name) {
  if (NameParts(WithoutFile(name)).stem !=
      NameParts(WithoutFile(new_name)).stem)
    return Fit::Reason::kMangling;
  return WithoutFile(name) == WithoutFile(new_name) ? Fit::Reason::kPath
                                                    : Fit::Reason::kSuffix;
}

// Finds the missing functions that the program has with another suffix or
// mangling.
void FindOtherNames(std::vector<FitCounts::Miss>& misses,
                    const BinaryReader& binary, const NameTable& profile) {
  // A template may have thousands of instances on both sides.
  constexpr size_t kMostCandidates = 200;
  if (std::ranges::count(misses, Fit::Reason::kMissing,
                         &FitCounts::Miss::reason) == 0)
    return;
  HashMap<std::string, std::vector<std::string_view>> by_key;
  HashMap<std::string, std::string_view> by_stem;
  for (size_t id = 0; id < binary.names().size(); ++id) {
    const std::string_view name = binary.names().Get(ToNameId(id)).text();
    const NameParts parts(name);
    if (!parts.clone.empty()) continue;
    by_stem.try_emplace(std::string(parts.stem), name);
    // An overload that the profile has too is another function.
    if (profile.Find(name) ||
        (!parts.unique.empty() && profile.Find(parts.stem)))
      continue;
    std::vector<std::string_view>& alike = by_key[ManglingKey(name)];
    if (alike.size() < kMostCandidates) alike.push_back(name);
  }
  for (FitCounts::Miss& miss : misses) {
    if (miss.reason != Fit::Reason::kMissing || miss.name.guid) continue;
    const std::string_view name = WithoutFile(miss.name.text);
    if (const auto same = by_stem.find(std::string(NameParts(name).stem));
        same != by_stem.end()) {
      miss.reason = Fit::Reason::kSuffix;
      miss.found_as = same->second;
    } else if (const auto alike = by_key.find(ManglingKey(name));
               alike != by_key.end()) {
      miss.reason = Fit::Reason::kMangling;
      miss.found_as = std::ranges::max(
          alike->second, {},
          [name](std::string_view other) { return SharedEnds(name, other); });
    }
  }
}

// Names the common causes of the misses, which are sorted.
class CauseFinder {
 public:
  explicit CauseFinder(FitCounts& counts) : counts_(counts) {}

  void Run(const BinaryReader& binary) {
    AddSuffixes();
    const WideSum missing = GroupOf(Fit::Reason::kMissing).count;
    if (counts_.hides_unique_suffixes && !binary.has_unique_suffixes())
      Add(missing, {{"suffixes",
                     "are missing, and only the profile has "
                     ".__uniq. suffixes"},
                    "build with -funique-internal-linkage-names"});
    AddManglings();
    AddPaths();
    if (counts_.fit.causes.empty() && binary.has_debug_info() &&
        binary.DebugInfoProblem().empty() && missing > counts_.all / 2)
      Add(missing, {{"other-program",
                     "are not in the program; is it the one "
                     "that was profiled?"}});
  }

 private:
  struct Group {
    WideSum count = 0;
    const FitCounts::Miss* hottest = nullptr;
  };

  // The path in a Rust name holds the crate's hash too.
  static bool HasOtherCrateHash(const FitCounts::Miss& miss) {
    return IsRustName(miss.name.text) &&
           (miss.reason == Fit::Reason::kMangling ||
            miss.reason == Fit::Reason::kPath);
  }

  Group GroupIf(absl::FunctionRef<bool(const FitCounts::Miss&)> belongs) const {
    Group group;
    for (const FitCounts::Miss& miss : counts_.misses) {
      if (!belongs(miss)) continue;
      group.count += miss.count;
      if (group.hottest == nullptr) group.hottest = &miss;
    }
    return group;
  }
  Group GroupOf(Fit::Reason reason) const {
    return GroupIf([reason](const FitCounts::Miss& miss) {
      return miss.reason == reason && !HasOtherCrateHash(miss);
    });
  }

  // The message of `cause` says what the functions with `count` do.
  void Add(WideSum count, Fit::Cause cause) {
    const double share = Share(count, counts_.all);
    if (share < kNotableShare) return;
    cause.suspicion.message =
        absl::StrFormat("the functions with %.2f%% of the samples %s",
                        share * 100, cause.suspicion.message);
    counts_.fit.causes.push_back(std::move(cause));
  }

  void AddSuffixes() {
    // By whether the profile's name has ".__uniq.", and whether the program's.
    const auto add = [this](bool in_profile, bool in_program,
                            const char* message, const char* remedy) {
      const Group group = GroupIf([&](const FitCounts::Miss& miss) {
        return miss.reason == Fit::Reason::kSuffix &&
               NameParts(WithoutFile(miss.name.text)).unique.empty() !=
                   in_profile &&
               NameParts(miss.found_as).unique.empty() != in_program;
      });
      Add(group.count, {{"suffixes", message}, remedy, true});
    };
    add(true, false, "have .__uniq. suffixes only in the profile",
        "build with -funique-internal-linkage-names");
    add(false, true, "have .__uniq. suffixes only in the program",
        "record with -funique-internal-linkage-names too");
    add(true, true, "have other .__uniq. suffixes in the program",
        "a suffix is a hash of the source's path, so give the compiler the "
        "same paths");
    add(false, false, "have suffixes of clones that the program lacks", "");
    Add(counts_.found_by_stem,
        {{"suffixes",
          "have .__uniq. suffixes only in the program; clang leaves them out "
          "to match, so static functions of one name share their samples"}});
  }

  void AddManglings() {
    Add(GroupIf(HasOtherCrateHash).count,
        {.suspicion =
             {"other-mangling",
              "have other hashes in their names in the program; a Rust crate's "
              "hash changes with its version, its features, its dependencies, "
              "the "
              "build's flags and the compiler"},
         .renaming_helps = true});
    const auto [count, miss] = GroupOf(Fit::Reason::kMangling);
    if (miss == nullptr) return;
    Add(count, {{"other-mangling",
                 Cat("have another mangling in the program, as ",
                     Quote(miss->name.text), " is ", Quote(miss->found_as))},
                "if a library or a type has changed, see clang's "
                "-fprofile-remapping-file"});
  }

  void AddPaths() {
    const auto [count, miss] = GroupOf(Fit::Reason::kPath);
    if (miss == nullptr) return;
    std::string message =
        "are local, and have the path of their source in their names";
    if (!miss->found_as.empty())
      message += Cat(", so that ", Quote(miss->name.text), " is now ",
                     Quote(miss->found_as));
    Add(count, {{"paths", message}, "give the compiler the same paths", true});
  }

  FitCounts& counts_;
};

absl::StatusOr<Fit> Measure(AnyProfile profile, const Binary& binary,
                            int threads) {
  if (binary.reader() == nullptr)
    return InvalidArgument("there is no program to compare the profile with");
  BinaryReader& reader = *binary.reader();
  reader.ReadAll();
  RETURN_IF_ERROR(reader.status());
  const auto count = [&](const auto& kind) {
    return CountFit(kind, reader, threads);
  };
  ASSIGN_OR_RETURN(FitCounts counts, Visit(profile, count));
  for (FitCounts::Miss& miss : counts.misses) {
    if (miss.reason != Fit::Reason::kMissing &&
        miss.reason != Fit::Reason::kPath)
      continue;
    if (const std::string* name = counts.remapping.NewName(miss.name.text)) {
      miss.reason = ReasonOfRenaming(miss.name.text, *name);
      miss.found_as = *name;
    }
  }
  FindOtherNames(counts.misses, reader, NamesOf(profile));
  std::ranges::sort(counts.misses, [](const auto& a, const auto& b) {
    return std::tie(b.count, a.name.text, a.reason) <
           std::tie(a.count, b.name.text, b.reason);
  });
  CauseFinder(counts).Run(reader);

  Fit fit = std::move(counts.fit);
  fit.found = Share(counts.found, counts.all);
  fit.match = Share(counts.match, counts.all);
  fit.unchecked = Share(counts.unchecked, counts.all);
  fit.misses.reserve(counts.misses.size());
  for (FitCounts::Miss& miss : counts.misses)
    fit.misses.push_back({std::move(miss.name.text), Saturate(miss.count),
                          Share(miss.count, counts.all), miss.reason,
                          std::move(miss.found_as)});
  std::move(counts.remapping).MoveTo(fit);
  return fit;
}

}  // namespace
}  // namespace internal::analysis

absl::StatusOr<Fit> MeasureFit(AnyProfile profile, const Binary& binary,
                               int threads) {
  return internal::CatchOutOfMemory(internal::analysis::Measure, profile,
                                    binary, threads);
}

}  // namespace slimprof
