#include "fuzz/round_trip.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "slimprof/backends/arena.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::test {
namespace {

void Describe(Name name, std::string& out) {
  const std::string text = name.ToString();
  absl::StrAppend(&out, name.has_text() ? "\"" : "#", text.size(), ":", text);
}

void Describe(FunctionSamples node, std::string& out) {
  const auto at = [&out](const char* kind, LineLocation where, uint64_t count) {
    absl::StrAppend(&out, kind, where.line, ".", where.discriminator, "=",
                    count);
  };
  Describe(node.name(), out);
  absl::StrAppend(&out, "{", node.total(), " ", node.head(), " ",
                  node.checksum(), " ", node.attributes());
  node.ForEachRecord(
      [&](LineLocation where, uint64_t count) { at(" r", where, count); });
  node.ForEachCallTarget([&](LineLocation where, Name name, uint64_t count) {
    at(" t", where, count);
    Describe(name, out);
  });
  node.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
    at(" v", where, count);
    Describe(name, out);
  });
  node.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
    at(" i", where, 0);
    Describe(inlinee, out);
  });
  out += "}";
}

// All the data, through the public interface.
absl::StatusOr<std::string> Describe(const absl::StatusOr<Profile>& profile) {
  if (!profile.ok()) return profile.status();
  std::string out;
  absl::Status status = profile->ForEachFunction([&](FunctionSamples function) {
    if (const auto context = function.context()) {
      context->ForEachFrame([&](Name name, LineLocation where) {
        Describe(name, out);
        absl::StrAppend(&out, "@", where.line, ".", where.discriminator);
      });
    }
    Describe(function, out);
  });
  if (!status.ok()) return status;
  profile->ForEachSymbol(
      [&](std::string_view symbol) { out.append("\n").append(symbol); });
  return out;
}

std::string RoundTrip(const Profile& profile, const std::string& data,
                      Format format) {
  bool warned = false;
  const auto bytes = SerializeProfile(
      profile, {.format = format,
                .gcov_version = 3,
                .warn = [&](std::string_view) { warned = true; }});
  if (!bytes.ok())
    return format == Format::kExtendedBinary ? bytes.status().ToString() : "";
  if (bytes->empty()) return warned ? "" : "an empty file, without a warning";
  const auto again =
      Describe(ParseProfile(*bytes, "written", profile.backend()));
  if (!again.ok()) return again.status().ToString();
  const bool hashed =
      format == Format::kCompactBinary && !profile.flags().md5_names;
  return warned || hashed || *again == data
             ? ""
             : absl::StrCat("wrote\n", data, "\nbut read\n", *again);
}

}  // namespace

Trial TryBytes(std::string_view bytes) {
  FileInfo file;
  const auto expected = Describe(ParseProfile(
      std::string(bytes), "input", ArenaBackend(), {.file_info = &file}));
  Trial trial{.format = file.format, .accepted = expected.ok()};
  if (!expected.ok() && expected.status().message().find("input:") != 0)
    trial.fault = expected.status().ToString();
  // Blank lines keep a body from the text reader's fast way.
  if (expected.ok() && file.format == Format::kText &&
      bytes.find("symbol table") == std::string_view::npos) {
    const std::string spaced =
        absl::StrReplaceAll(std::string(bytes), {{"\n", "\n\n"}});
    if (Describe(ParseProfile(spaced, "input", ArenaBackend())) != expected)
      trial.fault = "blank lines change the result";
  }
  for (const Backend backend : AllBackends()) {
    if (!trial.fault.empty()) break;
    const absl::StatusOr<Profile> profile =
        ParseProfile(std::string(bytes), "input", backend);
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
      trial.fault = RoundTrip(*profile, *data, format);
      if (!trial.fault.empty())
        trial.fault.insert(0, std::string(FormatName(format)) + ": ");
    }
  }
  return trial;
}

std::vector<std::string> AllEncodings(const std::string& text) {
  std::vector<std::string> files = {text};
  Profile profile = ParseProfile(text, "seed", ArenaBackend()).value();
  const std::vector<std::string_view> symbols = {"cold", "main"};
  profile.AddSymbols(symbols).IgnoreError();
  for (const WriteOptions& options : std::vector<WriteOptions>{
           {},
           {.use_md5 = true},
           {.compress = true},
           {.split_layout = true},
           {.format = Format::kRawBinary},
           {.format = Format::kCompactBinary},
           {.format = Format::kGcov, .gcov_version = 1},
           {.format = Format::kGcov, .gcov_version = 2},
           {.format = Format::kGcov, .gcov_version = 3}}) {
    if (auto bytes = SerializeProfile(profile, options); bytes.ok())
      files.push_back(*std::move(bytes));
  }
  return files;
}

}  // namespace slimprof::test
