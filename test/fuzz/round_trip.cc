#include "fuzz/round_trip.h"

#include <cstdint>
#include <set>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "base/losses.h"
#include "file/compression/codec.h"
#include "fuzz/describe.h"
#include "fuzz/reference.h"
#include "slimprof/backends/arena.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "storage/profile/profile_data.h"

namespace slimprof::test {
namespace {

// How a profile's functions use names, and what their lines add up to.
struct Survey {
  std::set<Guid> used;
  bool has_decimal_name = false;
  bool has_suffix = false;
  absl::uint128 samples = 0;

  explicit Survey(const Profile& profile) {
    profile
        .ForEachFunction([this](FunctionSamples function) {
          if (const auto context = function.context()) {
            context->ForEachFrame(
                [this](Name name, LineLocation) { Add(name); });
          }
          Add(function);
        })
        .IgnoreError();
  }

  void Add(Name name) {
    used.insert(name.guid());
    const std::string text = name.ToString();
    has_decimal_name |=
        text.find_first_not_of("0123456789") == std::string::npos;
    has_suffix |= text.find('.') != std::string::npos;
  }

  void Add(FunctionSamples node) {
    const auto add = [this](LineLocation, Name name, uint64_t) { Add(name); };
    Add(node.name());
    node.ForEachRecord(
        [this](LineLocation, uint64_t count) { samples += count; });
    node.ForEachCallTarget(add);
    node.ForEachVtable(add);
    node.ForEachInlinee(
        [this](LineLocation, FunctionSamples inlinee) { Add(inlinee); });
  }
};

// Only a symbol that was mentioned and is used no more may leave the list.
std::string CompareSymbols(const Profile& before, const Profile& after) {
  const auto guids = [](const Profile& profile) {
    std::set<Guid> all;
    if (const auto symbols = internal::DataOf(profile).properties.symbols) {
      for (const auto [id, symbol] : internal::NameReader(*symbols))
        all.insert(symbol.guid());
    }
    return all;
  };
  std::set<Guid> lost = guids(before);
  std::set<Guid> kept = guids(after);
  if (kept.empty() != lost.empty()) return "the list came or went";
  // That stands in for a list that has lost all its names.
  if (const Guid none = GuidOf("<none>");
      kept.size() == 1 && !lost.contains(none))
    kept.erase(none);
  for (const Guid symbol : kept) {
    if (lost.erase(symbol) == 0) return "a symbol was added";
  }
  for (const Guid symbol : lost) {
    if (!internal::DataOf(before).functions->names().Find(symbol) ||
        Survey(before).used.contains(symbol))
      return "a symbol was lost: " +
             std::to_string(static_cast<uint64_t>(symbol));
  }
  return "";
}

std::string Compare(const Profile& before, const Profile& after,
                    const WriteOptions& options) {
  const auto exact = DescribeFunctions(after, Names::kExact);
  if (!exact.ok()) return exact.status().ToString();
  const auto expected = DescribeFunctions(before, Names::kExact);
  if (exact == expected) return "";
  const Survey survey(before);
  // Version 2 adds a function's clones to it.
  if (options.format == Format::kGcov && options.gcov_version == 2 &&
      survey.has_suffix &&
      (survey.samples > UINT64_MAX ||
       Survey(after).samples == survey.samples)) {
    return "";
  }
  // These are the only ways for a name to become a GUID.
  if (options.format == Format::kCompactBinary || survey.has_decimal_name ||
      before.flags().md5_names) {
    for (const Names names : {Names::kAsGuids, Names::kAsNumbers}) {
      if (DescribeFunctions(before, names) == DescribeFunctions(after, names))
        return "";
    }
  }
  return absl::StrCat("wrote\n", *expected, "\nbut read\n", *exact);
}

}  // namespace

std::string RoundTrip(const Profile& profile, WriteOptions options) {
  bool warned = false;
  options.warn = [&warned](std::string_view message) {
    // Large counts trouble a compiler, but are written as they are.
    warned |= message.find("2^32") == std::string_view::npos;
  };
  const Format format = options.format;
  const auto bytes = SerializeProfile(profile, options);
  if (!bytes.ok())
    return format == Format::kExtendedBinary ? bytes.status().ToString() : "";
  // A table may hold a GUID that no function uses. One in use begins with "#".
  if (profile.flags().md5_names &&
      (format == Format::kRawBinary || format == Format::kGcov) &&
      DescribeFunctions(profile, Names::kExact).value_or("").find('#') !=
          std::string::npos) {
    return "GUIDs went into a format that has no place for them";
  }
  if (bytes->empty()) return warned ? "" : "an empty file, without a warning";
  const auto again = ParseProfile(*bytes, "written", profile.backend(),
                                  {.warn = internal::IgnoreWarning});
  if (warned || !again.ok()) {
    const absl::Status status = Describe(again).status();
    return status.ok() ? "" : status.ToString();
  }
  return Compare(profile, *again, options) + CompareSymbols(profile, *again);
}

Trial TryBytes(std::string_view bytes) {
  FileInfo file;
  const auto packed =
      ParseProfile(std::string(bytes), "input", ArenaBackend(),
                   {.warn = internal::IgnoreWarning, .file_info = &file});
  const auto expected = Describe(packed);
  Trial trial{.format = file.format, .accepted = expected.ok()};
  if (!expected.ok() && expected.status().message().find("input:") != 0)
    trial.fault = expected.status().ToString();
  // The plain readers do not unpack.
  if (expected.ok() && !internal::CodecOfContent(bytes))
    trial.fault = CompareWithReference(bytes, file.format, *packed);
  // With skip_flat, text goes to the tree and never to the packer.
  if (expected.ok() && file.format == Format::kText &&
      bytes.find("!Flat") == std::string_view::npos &&
      Describe(ParseProfile(
          std::string(bytes), "input", ArenaBackend(),
          {.skip_flat = true, .warn = internal::IgnoreWarning})) != expected) {
    trial.fault = "the two sinks of the text parser disagree";
  }
  for (const Backend backend : AllBackends()) {
    if (!trial.fault.empty()) break;
    const absl::StatusOr<Profile> profile =
        ParseProfile(std::string(bytes), "input", backend,
                     {.warn = internal::IgnoreWarning});
    const auto data = Describe(profile);
    if (data.ok() != expected.ok() || (data.ok() && *data != *expected)) {
      trial.fault = std::string(backend.name()) + " disagrees with arena";
    }
    for (const Format format :
         {Format::kExtendedBinary, Format::kText, Format::kRawBinary,
          Format::kCompactBinary, Format::kGcov}) {
      if (!data.ok() || !trial.fault.empty()) break;
      // One backend tries every format, and the others the input's and the
      // richest.
      if (backend.name() != "arena" && format != file.format &&
          format != Format::kExtendedBinary)
        continue;
      trial.fault = RoundTrip(*profile, {.format = format, .gcov_version = 3});
      if (format == Format::kGcov && backend.name() == "arena")
        trial.fault +=
            RoundTrip(*profile, {.format = format, .gcov_version = 2});
      if (!trial.fault.empty())
        trial.fault.insert(0, std::string(FormatName(format)) + ": ");
    }
  }
  return trial;
}

std::vector<std::string> AllEncodings(const std::string& text) {
  std::vector<std::string> files = {text};
  Profile profile = ParseProfile(text, "seed", ArenaBackend(),
                                 {.warn = internal::IgnoreWarning})
                        .value();
  const std::vector<std::string_view> symbols = {"cold", "main"};
  profile.AddSymbols(symbols).IgnoreError();
  for (WriteOptions options : std::vector<WriteOptions>{
           {},
           {.use_md5 = true},
           {.compress = true},
           {.split_layout = true},
           {.format = Format::kRawBinary},
           {.format = Format::kCompactBinary},
           {.format = Format::kGcov, .gcov_version = 1},
           {.format = Format::kGcov, .gcov_version = 2},
           {.format = Format::kGcov, .gcov_version = 3}}) {
    options.warn = internal::IgnoreWarning;
    if (auto bytes = SerializeProfile(profile, options); bytes.ok())
      files.push_back(*std::move(bytes));
  }
  return files;
}

}  // namespace slimprof::test
