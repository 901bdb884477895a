#include "fuzz/reference.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "storage/profile/profile_data.h"

namespace slimprof::test {
namespace {

// Every count of a profile, under a path that spells where it is.
struct Counts {
  void Add(const std::string& path, uint64_t count) {
    uint64_t& sum = by_path[path];
    sum += std::min(count, UINT64_MAX - sum);
  }

  std::map<std::string, uint64_t> by_path;
};

std::string Step(const char* kind, uint64_t line, uint64_t discriminator,
                 const std::string& name = "") {
  return absl::StrCat("/", kind, line, ".", discriminator, " ", name.size(),
                      ":", name);
}

void List(FunctionSamples node, const std::string& path, Counts& counts) {
  counts.Add(path, node.total());
  node.ForEachRecord([&](LineLocation at, uint64_t count) {
    counts.Add(path + Step("record", at.line, at.discriminator), count);
  });
  node.ForEachCallTarget([&](LineLocation at, Name name, uint64_t count) {
    counts.Add(
        path + Step("target", at.line, at.discriminator, name.ToString()),
        count);
  });
  node.ForEachVtable([&](LineLocation at, Name name, uint64_t count) {
    counts.Add(
        path + Step("vtable", at.line, at.discriminator, name.ToString()),
        count);
  });
  node.ForEachInlinee([&](LineLocation at, FunctionSamples inlinee) {
    List(inlinee,
         path + Step("inlinee", at.line, at.discriminator,
                     inlinee.name().ToString()),
         counts);
  });
}

// Removes ":NUMBER" from the end.
uint64_t TakeField(std::string& text) {
  const size_t colon = text.rfind(':');
  const uint64_t value = std::stoull(text.substr(colon + 1));
  text.erase(colon);
  return value;
}

// Digits that do not fit in 64 bits are part of a name.
bool IsNumber(const std::string& text) {
  uint64_t value = 0;
  return std::ranges::all_of(text, absl::ascii_isdigit) &&
         absl::SimpleAtoi(text, &value);
}

// A name may hold spaces, so it runs to the first word that ends in a count.
void ReadNamedCounts(const std::string& text, const std::string& path,
                     const char* kind, uint64_t line, uint64_t discriminator,
                     Counts& counts) {
  std::string entry;
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    absl::StrAppend(&entry, entry.empty() ? "" : " ", word);
    const size_t colon = entry.rfind(':');
    if (colon == std::string::npos || !IsNumber(entry.substr(colon + 1)))
      continue;
    const uint64_t count = TakeField(entry);
    counts.Add(path + Step(kind, line, discriminator, entry), count);
    entry.clear();
  }
}

std::optional<Counts> ReadText(const std::string& bytes) {
  Counts counts;
  std::vector<std::string> open;
  for (const absl::string_view raw : absl::StrSplit(bytes, '\n')) {
    std::string text(raw);
    while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    text.erase(text.find_last_not_of(" \t\r") + 1);
    if (text.empty() || text[text.find_first_not_of(" \t")] == '#') continue;
    const size_t depth = text.find_first_not_of(' ');
    text.erase(0, depth);
    open.resize(std::min(open.size(), depth));
    if (depth == 0) {
      if (text == "symbol table" || text.find(": ") != std::string::npos)
        return std::nullopt;
      const uint64_t head = TakeField(text);
      const uint64_t total = TakeField(text);
      counts.Add(open.emplace_back(Step("function", 0, 0, text)), total);
      counts.Add(open.back() + "/head", head);
      continue;
    }
    if (text[0] == '!') continue;
    const std::string place = text.substr(0, text.find(':'));
    const uint64_t line = std::stoull(place);
    const size_t dot = place.find('.');
    const uint64_t discriminator =
        dot == std::string::npos ? 0 : std::stoull(place.substr(dot + 1));
    text.erase(0, place.size() + 2);
    const std::string word = text.substr(0, text.find(' '));
    const std::string rest = text.substr(word.size());
    if (IsNumber(word)) {
      counts.Add(open.back() + Step("record", line, discriminator),
                 std::stoull(word));
      ReadNamedCounts(rest, open.back(), "target", line, discriminator, counts);
    } else if (word == "vtables") {
      ReadNamedCounts(rest, open.back(), "vtable", line, discriminator, counts);
    } else {
      const uint64_t total = TakeField(text);
      open.push_back(open.back() + Step("inlinee", line, discriminator, text));
      counts.Add(open.back(), total);
    }
  }
  return counts;
}

class RawReader {
 public:
  explicit RawReader(std::string_view bytes) : bytes_(bytes) {}

  Counts Read() {
    // The magic number, the version, and the summary with its rows.
    for (int i = 0; i < 7; ++i) Number();
    for (uint64_t left = 3 * Number(); left > 0; --left) Number();
    for (uint64_t left = Number(); left > 0; --left) {
      names_.emplace_back(bytes_.substr(0, bytes_.find('\0')));
      bytes_.remove_prefix(names_.back().size() + 1);
    }
    while (!bytes_.empty()) {
      const uint64_t head = Number();
      const std::string path = Step("function", 0, 0, names_.at(Number()));
      counts_.Add(path + "/head", head);
      ReadNode(path);
    }
    return counts_;
  }

 private:
  uint64_t Number() {
    uint64_t value = 0;
    for (uint64_t shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_.at(0));
      bytes_.remove_prefix(1);
      if (shift < 64) value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  void ReadNode(const std::string& path) {
    counts_.Add(path, Number());
    for (uint64_t records = Number(); records > 0; --records) {
      const uint64_t line = Number();
      const uint64_t discriminator = Number();
      counts_.Add(path + Step("record", line, discriminator), Number());
      for (uint64_t targets = Number(); targets > 0; --targets) {
        const std::string& name = names_.at(Number());
        counts_.Add(path + Step("target", line, discriminator, name), Number());
      }
    }
    for (uint64_t inlinees = Number(); inlinees > 0; --inlinees) {
      const uint64_t line = Number();
      const uint64_t discriminator = Number();
      ReadNode(path +
               Step("inlinee", line, discriminator, names_.at(Number())));
    }
  }

  std::string_view bytes_;
  std::vector<std::string> names_;
  Counts counts_;
};

}  // namespace

std::string CompareWithReference(std::string_view bytes, Format format,
                                 const Profile& profile) {
  if (profile.flags().context_sensitive ||
      internal::DataOf(profile).properties.guids_were_decimal)
    return "";
  std::optional<Counts> expected;
  if (format == Format::kText) expected = ReadText(std::string(bytes));
  if (format == Format::kRawBinary) expected = RawReader(bytes).Read();
  if (!expected) return "";
  Counts found;
  const absl::Status status =
      profile.ForEachFunction([&](FunctionSamples function) {
        const std::string path =
            Step("function", 0, 0, function.name().ToString());
        found.Add(path + "/head", function.head());
        List(function, path, found);
      });
  if (!status.ok()) return status.ToString();
  const auto [ours, theirs] =
      std::ranges::mismatch(found.by_path, expected->by_path);
  if (ours != found.by_path.end())
    return "the plain reader disagrees at " + ours->first;
  return theirs == expected->by_path.end()
             ? ""
             : "only the plain reader has " + theirs->first;
}

}  // namespace slimprof::test
