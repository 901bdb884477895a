#include "analysis/fit.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "absl/strings/str_replace.h"
#include "base/hash_table.h"
#include "cli/framework/printer.h"
#include "spelling/demangle.h"

namespace slimprof::internal::cli {
namespace {

// Less is the drift of any program, and has no common cause.
constexpr double kNotableShare = 0.01;

constexpr const char* kRenameAdvice =
    "--write-remapping=FILE writes the new names for `slimprof merge -r`";

// What two manglings of one function have in common.
std::string Essence(std::string_view name) {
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

// How many bytes the two share at their ends.
size_t Likeness(std::string_view a, std::string_view b) {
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

void FindOtherNames(std::vector<Fit::Miss>& misses, const Binary& binary,
                    absl::FunctionRef<bool(std::string_view)> is_in_profile) {
  // A template may have thousands of instances on both sides.
  constexpr size_t kMostCandidates = 200;
  if (std::ranges::count(misses, Fit::Reason::kMissing, &Fit::Miss::reason) ==
      0)
    return;
  HashMap<std::string, std::vector<std::string_view>> by_essence;
  HashMap<std::string, std::string_view> by_stem;
  for (size_t id = 0; id < binary.names().size(); ++id) {
    const std::string_view name = binary.names().Get(ToNameId(id)).text();
    const NameParts parts(name);
    if (!parts.clone.empty()) continue;
    by_stem.try_emplace(std::string(parts.stem), name);
    // An overload that the profile has too is another function.
    if (is_in_profile(name) ||
        (!parts.unique.empty() && is_in_profile(parts.stem)))
      continue;
    std::vector<std::string_view>& alike = by_essence[Essence(name)];
    if (alike.size() < kMostCandidates) alike.push_back(name);
  }
  for (Fit::Miss& miss : misses) {
    if (miss.reason != Fit::Reason::kMissing || miss.name.guid) continue;
    const std::string_view name = WithoutFile(miss.name.text);
    if (const auto same = by_stem.find(std::string(NameParts(name).stem));
        same != by_stem.end()) {
      miss.reason = Fit::Reason::kSuffix;
      miss.found_as = same->second;
    } else if (const auto alike = by_essence.find(Essence(name));
               alike != by_essence.end()) {
      miss.reason = Fit::Reason::kMangling;
      miss.found_as = std::ranges::max(
          alike->second, {},
          [name](std::string_view other) { return Likeness(name, other); });
    }
  }
}

// What the misses of one reason add up to, and the hottest of them.
struct Group {
  WideSum samples = 0;
  const Fit::Miss* example = nullptr;
};

std::string AdviceOnSuffixes(const Fit::Miss& miss) {
  const bool in_profile =
      !NameParts(WithoutFile(miss.name.text)).unique.empty();
  const bool in_program = !NameParts(miss.found_as).unique.empty();
  if (in_profile && in_program)
    return Cat(
        "have other .__uniq. suffixes in the program; a suffix is a hash of "
        "the source's path, so give the compiler the same paths, or else ",
        kRenameAdvice);
  if (in_profile)
    return Cat(
        "have .__uniq. suffixes only in the profile; build with "
        "-funique-internal-linkage-names, or else ",
        kRenameAdvice);
  if (in_program)
    return Cat(
        "have .__uniq. suffixes only in the program; record with "
        "-funique-internal-linkage-names too, or else ",
        kRenameAdvice);
  return Cat("have suffixes of clones that the program lacks; ", kRenameAdvice);
}

}  // namespace

const char* ReasonName(Fit::Reason reason) {
  return std::array{"missing", "suffix",   "mangling",
                    "path",    "checksum", "lines"}[static_cast<size_t>(
      reason)];
}

void Fit::Explain(const Binary& binary,
                  absl::FunctionRef<bool(std::string_view)> is_in_profile) {
  for (Miss& miss : misses) {
    if (miss.reason != Reason::kMissing && miss.reason != Reason::kPath)
      continue;
    if (const std::string* const name = remapping.NewName(miss.name.text)) {
      miss.reason = ReasonOfRenaming(miss.name.text, *name);
      miss.found_as = *name;
    }
  }
  FindOtherNames(misses, binary, is_in_profile);
  std::ranges::sort(misses, [](const Miss& a, const Miss& b) {
    return std::tie(b.samples, a.name.text, a.reason) <
           std::tie(a.samples, b.name.text, b.reason);
  });
  const auto group_if = [this](auto belongs) {
    Group all;
    for (const Miss& miss : misses) {
      if (!belongs(miss)) continue;
      all.samples += miss.samples;
      if (all.example == nullptr) all.example = &miss;
    }
    return all;
  };
  // The path in a name of Rust's holds the crate's hash too.
  const auto has_other_hash = [](const Miss& miss) {
    return IsRustName(miss.name.text) &&
           (miss.reason == Reason::kMangling || miss.reason == Reason::kPath);
  };
  const auto group = [&](Reason reason) {
    return group_if([&](const Miss& miss) {
      return miss.reason == reason && !has_other_hash(miss);
    });
  };
  const auto blame = [this](const char* code, WideSum part,
                            const std::string& text) {
    if (Share(part, samples) >= kNotableShare)
      causes.push_back(
          {code, Cat("the functions with ", Percent(Share(part, samples)),
                     " of the samples ", text)});
  };
  std::map<std::string, WideSum> by_advice;
  for (const Miss& miss : misses) {
    if (miss.reason == Reason::kSuffix)
      by_advice[AdviceOnSuffixes(miss)] += miss.samples;
  }
  for (const auto& [advice, part] : by_advice) blame("suffixes", part, advice);
  blame("suffixes", found_by_stem,
        "have .__uniq. suffixes only in the program; clang leaves them out to "
        "match, so static functions of one name share their samples");
  if (hides_unique_suffixes && !binary.has_unique_suffixes())
    blame("suffixes", group(Reason::kMissing).samples,
          "are missing, and only the profile has .__uniq. suffixes; build with "
          "-funique-internal-linkage-names");
  blame(
      "other-mangling", group_if(has_other_hash).samples,
      Cat("have other hashes in their names in the program; a Rust crate's "
          "hash changes with its version, its features, its dependencies, the "
          "build's flags and the compiler; ",
          kRenameAdvice));
  if (const Group mangling = group(Reason::kMangling);
      mangling.example != nullptr) {
    blame("other-mangling", mangling.samples,
          Cat("have another mangling in the program, as ",
              Quote(mangling.example->name.text), " is ",
              Quote(mangling.example->found_as),
              "; if a library or a type has changed, see clang's "
              "-fprofile-remapping-file"));
  }
  if (const Group paths = group(Reason::kPath); paths.example != nullptr) {
    const Miss& miss = *paths.example;
    blame("paths", paths.samples,
          Cat("are local, and have the path of their source in their names",
              miss.found_as.empty() ? ""
                                    : Cat(", so that ", Quote(miss.name.text),
                                          " is now ", Quote(miss.found_as)),
              "; give the compiler the same paths, or else ", kRenameAdvice));
  }
  const WideSum missing = group(Reason::kMissing).samples;
  if (causes.empty() && binary.Shortcoming().empty() && missing > samples / 2)
    blame("other-program", missing,
          "are not in the program; is it the one that was profiled?");
}

}  // namespace slimprof::internal::cli
