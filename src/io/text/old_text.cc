#include <utility>

#include "base/errors.h"
#include "io/text/grammar.h"
#include "io/text/line_parser.h"

namespace slimprof::internal {
namespace {

constexpr std::string_view kPreamble = "symbol table";

// Empty at the end.
std::string_view NextLine(std::string_view& text) {
  while (!text.empty()) {
    const std::string_view line = ConsumeLine(text);
    if (!IsIgnorable(line)) return line;
  }
  return text;
}

bool IsRecord(std::string_view line) {
  LineLocation where;
  return ConsumeLocation(line, where) && line.starts_with(": ");
}

// How many ":NUMBER" fields end the line, up to three.
int CountFields(std::string_view line) {
  int fields = 0;
  for (uint64_t value = 0; fields < 3 && ConsumeLastField(line, value);)
    ++fields;
  return fields;
}

// A name that has no block later is an empty function.
absl::Status ParsePreamble(const Input& input, std::string_view& text,
                           LineParser& parser) {
  NextLine(text);
  const std::string_view count_line = NextLine(text);
  uint64_t count = 0;
  if (!ParseNumber(count_line, count)) {
    return TextError(
        input, count_line,
        "Expected the number of symbols, found " + Quote(count_line));
  }
  for (uint64_t i = 0; i < count; ++i) {
    const std::string_view name = NextLine(text);
    if (name.empty() || name.front() == ' ' || name.front() == '\t' ||
        name.find(':') != std::string_view::npos) {
      return TextError(
          input, name,
          Cat("the symbol table ends after ", i, " of its ", count, " names"));
    }
    std::string_view body;
    if (!parser.AddFunction(LineParser::Header{name}, body))
      return parser.status();
  }
  return absl::OkStatus();
}

absl::Status ParseCountedBlocks(const Input& input, std::string_view text,
                                LineParser& parser) {
  for (std::string_view header = NextLine(text); !header.empty();
       header = NextLine(text)) {
    std::string_view fields = header;
    uint64_t lines = 0;
    if (CountFields(header) != 3 || header.front() == ' ') {
      return TextError(
          input, header,
          "Expected 'mangled_name:NUM:NUM:NUM', found " + Quote(header));
    }
    ConsumeLastField(fields, lines);
    std::string_view body = text;
    for (uint64_t i = 0; i < lines; ++i) {
      const std::string_view line = NextLine(text);
      if (!IsRecord(line)) {
        return TextError(input, line.empty() ? header : line,
                         Cat("the function ", Quote(header), " ends after ", i,
                             " of its ", lines, " lines"));
      }
    }
    body.remove_suffix(text.size());
    if (!parser.AddFunction(fields, body)) return parser.status();
  }
  return absl::OkStatus();
}

}  // namespace

bool IsOldText(std::string_view text) {
  std::string_view line = NextLine(text);
  if (line == kPreamble) return true;
  if (CountFields(line) < 2 || line.starts_with('[')) return false;
  while (CountFields(line) >= 2 && line.front() != ' ') line = NextLine(text);
  return IsRecord(line);
}

absl::Status ParseOldText(const Input& input, std::string_view text,
                          LineParser& parser) {
  std::string_view rest = text;
  const std::string_view first = NextLine(rest);
  if (first == kPreamble) RETURN_IF_ERROR(ParsePreamble(input, text, parser));
  if (first == kPreamble || CountFields(first) == 3) {
    return ParseCountedBlocks(input, text, parser);
  }
  for (std::string_view header = first; !header.empty();) {
    if (header.front() == ' ') {
      return TextError(input, header,
                       "an indented line, but the first record of the file is "
                       "not indented, as in the format of 2013");
    }
    const char* const begin = rest.data();
    std::string_view next = NextLine(rest);
    while (IsRecord(next)) next = NextLine(rest);
    std::string_view body(begin, next.data());
    if (!parser.AddFunction(std::exchange(header, next), body))
      return parser.status();
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal
