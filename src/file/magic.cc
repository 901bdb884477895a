#include "file/magic.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/strings.h"
#include "file/input.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

constexpr std::array<std::pair<std::string_view, const char*>, 15> kOtherFiles =
    {{
        {"\xfflprofi\x81", "an indexed instrumentation profile"},
        {"\x81rforpl\xff", "a raw instrumentation profile"},
        {"\x81Rforpl\xff", "a raw instrumentation profile"},
        {"# IR level Instrumentation Flag",
         "an instrumentation profile in text"},
        {":ir\n", "an instrumentation profile in text"},
        {"\x81rforpm\xff", "a raw memory profile"},
        {"oncg", "a GCC coverage notes file"},
        {"PERFILE2",
         "perf.data, which slimprof generate turns into a sample profile"},
        {"\177ELF", "an ELF program or object"},
        {"version https://git-lfs", "a Git LFS pointer in place of the file"},
        {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
        {"PK\3\4", "a zip archive"},
        {"<!DOCTYPE", "a web page"},
        {"<html>", "a web page"},
    }};

}  // namespace

bool StartsLikeSampleText(std::string_view start) {
  for (absl::string_view line :
       absl::StrSplit(ToAbsl(SkipByteOrderMark(start)), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#') continue;
    return std::ranges::count(line, ':') >= 2 &&
           absl::ascii_isdigit(line.back());
  }
  return false;
}

bool StartsLikeSampleProfile(std::string_view start) {
  // LLVM's binary formats differ only in their first two bytes.
  constexpr std::string_view kSharedMagic = "\xd0\xb1\xf4\xc9\x94\xa8\x53";
  return (start.size() > 2 && start.substr(2).starts_with(kSharedMagic)) ||
         (start.starts_with("adcg") &&
          start.substr(0, 12).find('\0') != std::string_view::npos) ||
         StartsLikeSampleText(start);
}

const char* DescribeOtherFile(std::string_view bytes) {
  for (const auto& [magic, what] : kOtherFiles) {
    if (bytes.starts_with(magic)) return what;
  }
  constexpr size_t kTarMagicOffset = 257;
  const std::string_view tar =
      bytes.substr(std::min(kTarMagicOffset, bytes.size()), 8);
  if (tar.starts_with("ustar") && tar.find('\0') != std::string_view::npos)
    return "a tar archive; extract its files first";
  return nullptr;
}

}  // namespace slimprof::internal
