// Instrumentation profiles in text.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "file/lists.h"
#include "instr/formats/errors.h"
#include "instr/formats/readers.h"
#include "instr/formats/text_syntax.h"

namespace slimprof::internal::instr {
namespace {

std::optional<uint64_t> ParseDecimal(std::string_view text) {
  return ParseUnsigned(StripBlanks(text), 10);
}

// Accepts decimal, and the prefixes 0x, 0b, 0o and 0.
std::optional<uint64_t> ParseAnyBase(std::string_view text) {
  text = StripBlanks(text);
  if (text.size() < 2 || text[0] != '0') return ParseUnsigned(text, 10);
  for (const auto& [letter, base] : {std::pair('x', 16), {'b', 2}, {'o', 8}}) {
    if (absl::ascii_tolower(text[1]) == letter)
      return ParseUnsigned(text.substr(2), base);
  }
  return ParseUnsigned(text, 8);
}

// Parses "$SIZE". Swift's names begin with a dollar too.
std::optional<uint64_t> ParseBitmapSize(std::string_view line) {
  return line.starts_with('$') ? ParseAnyBase(line.substr(1)) : std::nullopt;
}

bool StartsValues(std::string_view line) {
  return ParseDecimal(line).value_or(kMaxCount) <= 0xffffffff;
}

const TextFlag* FindFlag(std::string_view line) {
  const auto flag = std::ranges::find_if(kTextFlags, [line](const TextFlag& f) {
    return absl::EqualsIgnoreCase(ToAbsl(StripBlanks(line)), ToAbsl(f.word));
  });
  return flag == kTextFlags.end() ? nullptr : &*flag;
}

// The lines that are neither blank nor comments, without the blanks at their
// ends: those would turn a name into another function's.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(SkipByteOrderMark(text)) {
    Take();
  }

  bool at_end() const { return next_.empty(); }
  std::string_view Peek() const { return next_; }
  // Returns "" at the end of the text.
  std::string_view Take() {
    number_ = lines_seen_;
    const std::string_view line = std::exchange(next_, {});
    while (next_.empty() && !rest_.empty()) {
      const std::string_view found = TakeLine(rest_);
      ++lines_seen_;
      if (!found.starts_with('#')) next_ = found;
    }
    return line;
  }
  // The number of the line that was taken last.
  size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view next_;
  size_t lines_seen_ = 0;
  size_t number_ = 0;
};

// A local function's name may begin with a colon. Its hash then follows.
bool IsFlagLine(Lines lines) {
  const std::string_view line = lines.Take();
  return line.starts_with(':') &&
         (FindFlag(line) != nullptr || !ParseAnyBase(lines.Take()));
}

// The first NUL, or CR that is not at the end of its line, or else npos.
size_t FindStrayByte(std::string_view text) {
  const size_t nul = text.find('\0');
  for (size_t at = text.find('\r'); at < nul; at = text.find('\r', at)) {
    const size_t next = text.find_first_not_of("\r \t", at);
    if (next != std::string_view::npos && text[next] != '\n') return at;
    at = next;
  }
  return nul;
}

class TextReader {
 public:
  explicit TextReader(FileBuilder& builder)
      : builder_(builder),
        file_(builder.file()),
        table_(builder.table()),
        lines_(builder.input().bytes()) {}

  absl::Status Read() {
    file_.format = FileFormat::kText;
    RETURN_IF_ERROR(CheckBytes());
    while (IsFlagLine(lines_)) RETURN_IF_ERROR(ReadFlag());
    while (!lines_.at_end()) {
      RETURN_IF_ERROR(ReadRecord());
      RETURN_IF_ERROR(builder_.InternPending(/*last=*/false));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status CheckBytes() const {
    const std::string_view text = builder_.input().bytes();
    const size_t at = FindStrayByte(text);
    if (at == std::string_view::npos) return absl::OkStatus();
    return DataLoss(builder_.input().name(), ": ", kMalformed, ": line ",
                    std::ranges::count(text.substr(0, at), '\n') + 1, ": ",
                    text[at] == '\0' ? "a NUL byte in text" : kBareReturn);
  }

  absl::Status Fail(std::string_view words, std::string_view line) const {
    return DataLoss(builder_.input().name(), ": ", words, ": line ",
                    lines_.number(), ": ", Quote(line));
  }
  absl::Status Malformed(const char* what, std::string_view line) const {
    return Fail(Cat(kMalformed, ": ", what), line);
  }

  absl::StatusOr<std::string_view> Line() {
    if (!lines_.at_end()) return lines_.Take();
    lines_.Take();
    return OutOfRange(builder_.input().name(), ": ", kTruncated, ": line ",
                      lines_.number(), ": the file is cut in ",
                      name_.empty() ? "its traces" : Quote(name_));
  }

  absl::StatusOr<uint64_t> Number(
      const char* if_invalid, uint64_t max = kMaxCount,
      decltype(&ParseDecimal) parse = ParseDecimal) {
    ASSIGN_OR_RETURN(const std::string_view line, Line());
    const std::optional<uint64_t> number = parse(line);
    if (number && *number <= max) return *number;
    return Malformed(if_invalid, line);
  }

  absl::Status ReadFlag() {
    const std::string_view line = lines_.Take();
    const TextFlag* const flag = FindFlag(line);
    if (flag == nullptr) return Fail(kBadHeader, line);
    file_.properties.flags |= flag->bits;
    if (flag->word == ":fe") file_.marked_front_end = true;
    if (flag->word == ":not_entry_first")
      file_.properties.flags &= ~kEntryFirst;
    return flag->bits == kTemporal ? ReadTraces() : absl::OkStatus();
  }

  absl::Status ReadTraces() {
    constexpr const char* kInvalid = "a number of a trace is invalid";
    ASSIGN_OR_RETURN(uint64_t traces, Number(kInvalid, kNone, ParseAnyBase));
    ASSIGN_OR_RETURN(file_.properties.traces_seen,
                     Number(kInvalid, kMaxCount, ParseAnyBase));
    for (; traces > 0; --traces) {
      Trace& trace = file_.properties.traces.emplace_back();
      ASSIGN_OR_RETURN(trace.weight, Number(kInvalid, kMaxCount, ParseAnyBase));
      ASSIGN_OR_RETURN(const std::string_view line, Line());
      for (const absl::string_view name :
           absl::StrSplit(ToAbsl(line), ',', absl::SkipWhitespace()))
        trace.functions.push_back(GuidOf(StripBlanks(ToStd(name))));
    }
    return absl::OkStatus();
  }

  absl::Status ReadRecord() {
    name_ = lines_.Take();
    ++file_.record_count;
    ASSIGN_OR_RETURN(const uint64_t hash,
                     Number("function hash is not a valid integer", kMaxCount,
                            ParseAnyBase));
    ASSIGN_OR_RETURN(
        const uint64_t count,
        Number("number of counters is not a valid integer", kNone));
    if (count == 0) return Malformed("number of counters is zero", "0");
    for (uint64_t i = 0; i < count; ++i) {
      ASSIGN_OR_RETURN(table_.counters.emplace_back(),
                       Number("count is invalid"));
    }
    Record& record = builder_.AddNamed(name_, GuidOf(name_), hash, count);
    if (const std::optional<uint64_t> size = ParseBitmapSize(lines_.Peek())) {
      lines_.Take();
      if (*size != 0)
        table_.MakeExtras(record).bitmap = {table_.bitmaps.size(), *size};
      for (uint64_t i = 0; i < *size; ++i) {
        ASSIGN_OR_RETURN(
            const uint64_t byte,
            Number("bitmap byte is not a valid integer", 0xff, ParseAnyBase));
        table_.bitmaps.push_back(static_cast<uint8_t>(byte));
      }
    }
    if (!StartsValues(lines_.Peek())) return absl::OkStatus();
    constexpr const char* kInvalid = "number of value kinds is invalid";
    ASSIGN_OR_RETURN(uint64_t kinds, Number(kInvalid, kValueKinds));
    if (kinds == 0) return Malformed(kInvalid, "0");
    for (; kinds > 0; --kinds) RETURN_IF_ERROR(ReadSites(record));
    return absl::OkStatus();
  }

  absl::Status ReadSites(Record& record) {
    ASSIGN_OR_RETURN(const uint64_t kind,
                     Number("value kind is invalid", kValueKinds - 1));
    if (!table_.SitesOf(record, kind).empty())
      return Malformed("value kind is repeated", Cat(kind));
    ASSIGN_OR_RETURN(uint64_t sites,
                     Number("number of sites is invalid", kNone));
    if (sites != 0)
      table_.MakeExtras(record).sites[kind] = {table_.sites.size(), sites};
    for (; sites > 0; --sites) {
      ASSIGN_OR_RETURN(uint64_t size,
                       Number("number of values is invalid", kNone / 2));
      table_.sites.push_back(
          {table_.values.size(), static_cast<uint32_t>(size)});
      for (; size > 0; --size) RETURN_IF_ERROR(ReadValue(kind));
    }
    return absl::OkStatus();
  }

  absl::Status ReadValue(size_t kind) {
    ASSIGN_OR_RETURN(const std::string_view line, Line());
    const size_t colon = line.rfind(':');
    const std::string_view name = line.substr(0, colon);
    const std::optional<uint64_t> count = ParseDecimal(line.substr(colon + 1));
    std::optional<uint64_t> value = 0;
    if (kind == kMemorySizes) {
      value = ParseDecimal(name);
    } else if (name != kUnknownTarget) {
      const Guid guid = GuidOf(name);
      builder_.AddValueName(name, guid, kind);
      value = static_cast<uint64_t>(guid);
    }
    if (name.empty() || colon == std::string_view::npos || !value || !count)
      return Malformed("a value is not VALUE:COUNT", line);
    table_.values.push_back({*value, *count});
    return absl::OkStatus();
  }

  FileBuilder& builder_;
  InstrFile& file_;
  RecordTable& table_;
  Lines lines_;
  std::string_view name_;
};

}  // namespace

absl::Status ReadText(FileBuilder& builder) {
  return TextReader(builder).Read();
}

// No line of a sample profile is a bare number.
bool StartsLikeInstrText(std::string_view start) {
  Lines lines(start);
  const std::string_view first = lines.Take();
  if (FindFlag(first) != nullptr) return true;
  const std::string_view hash = lines.Take();
  if (hash.starts_with(' ') || !ParseAnyBase(hash)) return false;
  return lines.at_end() ? std::ranges::count(first, ':') < 2
                        : ParseDecimal(lines.Take()).has_value();
}

bool CanBeTextName(std::string_view name) {
  return Lines(name).Peek() == name &&
         FindStrayByte(name) == std::string_view::npos && !StartsValues(name) &&
         !ParseBitmapSize(name) && FindFlag(name) == nullptr;
}

}  // namespace slimprof::internal::instr
