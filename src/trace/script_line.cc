#include "trace/script_line.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/strings/ascii.h"
#include "base/bytes.h"
#include "base/counts.h"
#include "base/text.h"

namespace slimprof::internal::trace {
namespace {

constexpr uint64_t kOnes = 0x0101010101010101;
constexpr uint64_t kHighBits = 0x80 * kOnes;

// Sets the high bit of each byte of `word` whose value is from `low` to `high`.
constexpr uint64_t BytesIn(uint64_t word, unsigned char low,
                           unsigned char high) {
  const uint64_t ascii = word & ~kHighBits;
  return (ascii + ((0x80U - low) * kOnes)) &
         ~(ascii + ((0x7fU - high) * kOnes)) & ~word & kHighBits;
}

// Takes up to eight digits into `value`, and returns how many.
[[gnu::always_inline]] inline unsigned TakeHexWord(const char*& at,
                                                   uint64_t& value) {
  const auto word = Load<uint64_t>(at);
  const uint64_t letters = BytesIn(word | (0x20 * kOnes), 'a', 'f');
  const unsigned digits =
      std::countr_zero(~(BytesIn(word, '0', '9') | letters) & kHighBits) / 8;
  if (digits == 0) return 0;
  uint64_t bits = ((word & (0x0f * kOnes)) + ((letters >> 7U) * 9))
                  << (64 - (8 * digits));
  bits = (bits << 4U | bits >> 8U) & 0x00ff00ff00ff00ff;
  bits = (bits << 8U | bits >> 16U) & 0x0000ffff0000ffff;
  value = value << (4 * digits) | ((bits << 16U | bits >> 32U) & 0xffffffff);
  at += digits;
  return digits;
}

// "0x" and up to 16 digits.
[[gnu::always_inline]] inline bool TakeAddress(const char*& at,
                                               uint64_t& value) {
  if (at[0] != '0' || at[1] != 'x') return false;
  at += 2;
  value = 0;
  const unsigned digits = TakeHexWord(at, value);
  if (digits == 8) TakeHexWord(at, value);
  return digits != 0;
}

// With the field dso, "(PATH)" follows each address, in newer perf after a
// blank.
bool StartsWithFile(const char* at) { return at[at[0] == ' ' ? 1 : 0] == '('; }

// Returns the slash after a "(PATH)" at `at`, or null. A path may have
// parentheses of its own, so what follows must be a target, or flags such as
// "P/" and "MN/".
[[gnu::noinline]] const char* SkipFile(const char* at, const char* end) {
  if (!StartsWithFile(at)) return nullptr;
  const std::string_view rest(at, end);
  for (size_t close = 0;
       (close = rest.find(")/", close)) != std::string_view::npos; close += 2) {
    const std::string_view next = rest.substr(close + 2, 3);
    const bool is_flag = next.find_first_of("PM-") == 0 &&
                         (next.find('/') == 1 || next.substr(1) == "N/");
    if (is_flag || next.starts_with("0x")) return at + close + 1;
  }
  return nullptr;
}

std::optional<uint64_t> ParseHex(std::string_view word) {
  return ParseUnsigned(word.substr(word.starts_with("0x") ? 2 : 0), 16);
}

// Removes the next word from `rest` and returns it. Empty at the end.
std::string_view TakeWord(std::string_view& rest) {
  size_t begin = 0;
  while (begin < rest.size() && absl::ascii_isblank(rest[begin])) ++begin;
  size_t end = begin;
  while (end < rest.size() && !absl::ascii_isblank(rest[end])) ++end;
  const std::string_view word = rest.substr(begin, end - begin);
  rest.remove_prefix(end);
  return word;
}

bool IsTime(std::string_view word) {
  return word.ends_with(':') && word.find('.') != std::string_view::npos &&
         word.find_first_not_of("0123456789.") == word.size() - 1;
}

std::string BytesOfHex(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2))
    bytes +=
        static_cast<char>(ParseUnsigned(digits.substr(0, 2), 16).value_or(0));
  return bytes;
}

}  // namespace

// The order is: command, pid/tid, [cpu], time:, period, event:, ip, symbol,
// (file).
LineFields ParseFields(std::string_view text) {
  LineFields fields;
  std::string_view previous;
  bool after_colon = false;
  for (size_t left = text.size();; left = text.size()) {
    const std::string_view word = TakeWord(text);
    if (word.empty()) return fields;
    ++fields.words;
    const size_t slash = word.find('/');
    if (word.starts_with('[') || IsTime(word)) {
      const auto pid = ParseUnsigned(previous, 10);
      if (pid && fields.pid == kAnyProcess)
        fields.pid = static_cast<uint32_t>(*pid);
    } else if (word.ends_with(':') && fields.event.empty()) {
      fields.event = word.substr(0, word.size() - 1);
    } else if (slash != std::string_view::npos &&
               ParseUnsigned(word.substr(slash + 1), 10)) {
      const auto pid = ParseUnsigned(word.substr(0, slash), 10);
      fields.pid_is_certain = pid.has_value();
      fields.pid = static_cast<uint32_t>(pid.value_or(kAnyProcess));
    }
    if (word.ends_with(':') && !after_colon) {
      // What looked like an address was a command or a number.
      fields.ip.reset();
      fields.ip_is_aligned = false;
      after_colon = !fields.event.empty();
    } else if (const std::optional<uint64_t> address = ParseHex(word)) {
      const bool aligned = left - text.size() >= kIpColumns;
      if (aligned || (!fields.ip_is_aligned && !(after_colon && fields.ip))) {
        fields.ip = address;
        fields.ip_is_aligned = aligned;
      }
    }
    previous = word;
  }
}

std::optional<uint64_t> ParseFrame(std::string_view line) {
  return ParseHex(TakeWord(line));
}

size_t SourceLineSize(std::string_view text) {
  if (!text.starts_with("  ") || text.size() < 3 || text[2] == ' ') return 0;
  const std::string_view word =
      text.substr(2, text.find_first_of(" \r\n", 2) - 2);
  // "FILE:LINE", or without debug information "FILE[ADDRESS]" or "SYMBOL+N".
  const size_t mark = word.find_last_of(":[+");
  if (mark == std::string_view::npos) return 0;
  const std::string_view number = word.substr(mark + 1);
  const bool fits =
      word[mark] == '['
          ? number.ends_with(']') &&
                ParseUnsigned(number.substr(0, number.size() - 1), 16)
          : ParseUnsigned(number, 10).has_value();
  const std::string_view rest = text.substr(2 + word.size());
  // The name of a command may look the same, but other fields follow that.
  const size_t next = std::min(rest.find_first_not_of(" \r"), rest.size());
  const std::string_view after = rest.substr(next);
  return fits && (after.empty() || after[0] == '\n' ||
                  after.starts_with("0x") || after.starts_with("(inlined)"))
             ? 2 + word.size()
             : 0;
}

size_t FindBranches(std::string_view line) {
  constexpr size_t kNone = std::string_view::npos;
  const size_t slash = line.find("/0x");
  if (slash == kNone) return kNone;
  const size_t begin = line.find_last_of(" \t", slash) + 1;
  if (line.substr(begin).starts_with("0x")) return begin;
  // The path of a file may have blanks, and "/0x" too.
  const size_t last_file = line.rfind(")/0x");
  for (size_t at = 0; (at = line.find("0x", at)) != kNone; at += 2) {
    if (at != 0 && !absl::ascii_isblank(line[at - 1])) continue;
    const std::string_view after = line.substr(std::min(
        line.find_first_not_of("0123456789abcdef", at + 2), line.size()));
    if (after.starts_with("/0x") ||
        (StartsWithFile(after.data()) && last_file != kNone && at < last_file))
      return at;
  }
  return kNone;
}

[[gnu::flatten]] bool ParseBranches(std::string_view text,
                                    std::vector<Branch>& branches) {
  // NUL is no blank, since a crash leaves it in place of text.
  const auto is_blank = [](char c) {
    return static_cast<unsigned char>(c - 1) < ' ';
  };
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end;) {
    Branch branch;
    if (!TakeAddress(at, branch.from)) return false;
    if (*at != '/') [[unlikely]] {
      at = SkipFile(at, end);
      if (at == nullptr) return false;
    }
    ++at;
    if (!TakeAddress(at, branch.to)) return false;
    if (*at != '/' && (StartsWithFile(at) || !is_blank(*at))) [[unlikely]] {
      at = SkipFile(at, end);
      if (at == nullptr) return false;
    }
    branches.push_back(branch);
    // The padding after the line ends this loop.
    uint64_t blanks = 0;
    while ((blanks = BytesIn(Load<uint64_t>(at), 0, ' ')) == 0) at += 8;
    at += std::countr_zero(blanks) / 8;
    // The last flag of a branch that was speculated and thrown away.
    if (at[-1] == 'H' &&
        std::string_view(text.data(), at).ends_with("WRONG_PATH")) [[unlikely]]
      branches.pop_back();
    while (at < end && is_blank(*at)) ++at;
  }
  return true;
}

std::optional<uint64_t> ParseWeight(std::string_view line) {
  return ParseUnsigned(line, 10);
}

std::optional<MappingLine> ParseMappingLine(std::string_view line) {
  constexpr std::string_view kRecord = "PERF_RECORD_MMAP";
  const size_t start = line.find(kRecord);
  const size_t open = line.find(": [", std::min(start, line.size()));
  const size_t close = line.find("]: ", std::min(open, line.size()));
  if (close == std::string_view::npos) return std::nullopt;
  // "PERF_RECORD_MMAP2 PID/TID: [0xBEGIN(0xSIZE) @ OFFSET ...]: PROTECTION
  // PATH"
  std::string_view rest = line.substr(start, close - start);
  TakeWord(rest);
  std::string_view pid = TakeWord(rest);
  pid = pid.substr(0, pid.find('/'));
  const std::string_view range = TakeWord(rest);
  const size_t paren = range.find('(');
  if (paren == std::string_view::npos || paren == 0 || TakeWord(rest) != "@")
    return std::nullopt;
  const std::optional<uint64_t> process =
      pid == "-1" ? kKernel : ParseUnsigned(pid, 10);
  const auto begin = ParseHex(range.substr(1, paren - 1));
  const auto size = ParseHex(range.substr(paren + 1, range.size() - paren - 2));
  const auto offset = ParseHex(TakeWord(rest));
  if (!process || !begin || !size || !offset) return std::nullopt;

  MappingLine result{{static_cast<uint32_t>(*process), *begin,
                      SaturatingAdd(*begin, *size), *offset}};
  if (const std::string_view id = TakeWord(rest);
      id.size() > 2 && id.starts_with('<'))
    result.file.build_id = BytesOfHex(id.substr(1, id.size() - 2));
  result.file.inode = ParseUnsigned(TakeWord(rest), 10).value_or(0);
  rest = line.substr(close + 3);
  result.executable = TakeWord(rest).find('x') != std::string_view::npos;
  result.file.path = StripBlanks(rest);
  return result;
}

}  // namespace slimprof::internal::trace
