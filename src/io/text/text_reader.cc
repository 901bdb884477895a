// Text has no index, so all of it is parsed, in one piece for each thread, and
// kept packed. The file is not needed afterwards.
#include <algorithm>
#include <deque>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "base/parallel.h"
#include "io/readers.h"
#include "io/text/grammar.h"
#include "io/text/line_parser.h"
#include "storage/profile/scan.h"
#include "storage/profile/summary_builder.h"

namespace slimprof::internal {
namespace {

constexpr size_t kLeastPieceBytes = size_t{1} << 20U;

// From the first line that is not blank or a comment.
std::string_view SkipToContent(std::string_view text) {
  for (std::string_view rest = text; !text.empty(); text = rest) {
    // Files that were joined together have more than one.
    rest = SkipByteOrderMark(text);
    if (rest.size() == text.size() && !IsIgnorable(ConsumeLine(rest))) break;
  }
  return text;
}

// Every piece but the first begins with a header.
std::vector<std::string_view> CutIntoPieces(std::string_view text,
                                            int threads) {
  std::vector<std::string_view> pieces;
  // Each has an open block and a table of names of its own.
  const Work work{text.size() / kLeastPieceBytes, threads,
                  std::clamp<uint64_t>(text.size() / 3, 1, 8 << 20),
                  text.size() / 4};
  for (size_t left = work.workers(); left > 1; --left) {
    std::string_view rest = text.substr(text.size() / left);
    do {
      ConsumeLine(rest);
    } while (rest.substr(0, 1).find_first_of(" \t\r\n#") == 0 ||
             rest.starts_with(kByteOrderMark));
    pieces.emplace_back(text.data(), rest.data());
    text = rest;
  }
  pieces.push_back(text);
  return pieces;
}

absl::Status ParsePiece(std::string_view text, LineParser& parser) {
  while (!text.empty()) {
    const std::string_view header = ConsumeLine(text);
    if (!parser.AddFunction(header, text)) return parser.status();
  }
  return absl::OkStatus();
}

absl::Status CheckFirstLine(const Input& input, std::string_view text) {
  if (text.empty()) {
    return InvalidArgument(input.name(), ": not a sample profile: the file ",
                           input.bytes().empty()
                               ? "is empty"
                               : "has only comments and empty lines");
  }
  const std::string_view line = ConsumeLine(text);
  std::string_view key = line;
  uint64_t head = 0;
  uint64_t total = 0;
  if (ConsumeLastField(key, head) && ConsumeLastField(key, total))
    return absl::OkStatus();
  const std::string cause =
      "not a sample profile: Expected 'mangled_name:NUM:NUM', found " +
      Quote(line);
  if (input.bytes().substr(0, 4096).find('\0') == std::string_view::npos) {
    return TextError(input, line, cause);
  }
  return InvalidArgument(
      input.name(),
      ": byte 0: not a sample profile: binary data of no known format");
}

// Makes `data` a part of the file whose other functions `findings` describes.
absl::Status DescribeWhole(const LineParser::Findings& findings,
                           ProfileData& data) {
  SummaryBuilder counts;
  RETURN_IF_ERROR(Collect(*data.functions, {}, counts));
  counts.Add(*findings.left_out);
  data.properties.summary = counts.Finish({});
  data.properties.known_part = true;

  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ProfileData> ReadText(const InputPtr& input,
                                     const ReadOptions& options,
                                     FileInfo& info) {
  const std::string_view text = SkipToContent(input->bytes());
  const bool old = IsOldText(text);
  if (!old) RETURN_IF_ERROR(CheckFirstLine(*input, text));
  ProfileFlags flags{.context_sensitive = text.starts_with('['),
                     .flow_sensitive = options.assume_flow_sensitive,
                     .unique_suffixes = true};
  // In a file of decimal GUIDs, no header spells a needed name.
  const bool selective = !options.needed_functions.empty() && !old &&
                         !flags.context_sensitive && !options.skip_flat &&
                         !IsDigit(text.front());
  const std::vector<std::string_view> pieces =
      CutIntoPieces(text, old || selective ? 1 : options.threads);
  std::deque<LineParser> parsers;
  while (parsers.size() < pieces.size()) {
    parsers.emplace_back(
        *input, options,
        LineParser::Dialect{flags.context_sensitive, old, selective});
  }
  RETURN_IF_ERROR(
      RunTasks({pieces.size(), options.threads}, [&](size_t, size_t i) {
        RETURN_IF_ERROR(old ? ParseOldText(*input, pieces[i], parsers[i])
                            : ParsePiece(pieces[i], parsers[i]));
        parsers[i].functions()->Finish(/*tables_frozen=*/true);
        return absl::OkStatus();
      }));

  const LineParser::Findings first = parsers[0].findings();
  if (first.left_out && first.repeats) {
    parsers.clear();
    ReadOptions all = options;
    all.needed_functions = {};
    return ReadText(input, all, info);
  }

  std::vector<SourcePtr> lists;
  std::string_view unprobed;
  bool skipped_flat = false;
  uint32_t discriminator_bits = 0;
  for (const LineParser& parser : parsers) {
    const LineParser::Findings& findings = parser.findings();
    flags.probe_based |= findings.has_checksum;
    flags.preinlined |= findings.preinlined;
    discriminator_bits |= findings.discriminator_bits;
    skipped_flat |= findings.skipped_flat;
    if (unprobed.empty()) unprobed = findings.unprobed_header;
    for (const std::string& warning : findings.warnings)
      RETURN_IF_ERROR(ReportLoss(options.warn, warning));
    lists.push_back(parser.functions());
  }
  if (flags.probe_based && !unprobed.empty()) {
    return TextError(
        *input, unprobed,
        "the kinds differ: the file is probe-based, but this function "
        "has no !CFGChecksum line: " +
            Quote(unprobed));
  }
  SourcePtr functions;
  if (parsers.size() == 1 && !flags.context_sensitive) {
    ASSIGN_OR_RETURN(functions, parsers[0].functions()->WithPackedNames());
  }
  parsers.clear();
  if (functions == nullptr) {
    ASSIGN_OR_RETURN(functions,
                     AddUpRepeats(std::move(lists), *input, options.warn));
  }
  ProfileData data{std::move(functions), {flags}};
  if (data.properties.ProvesFlowSensitive(discriminator_bits))
    data.properties.had_flow_discriminators = true;
  if (first.left_out) RETURN_IF_ERROR(DescribeWhole(first, data));
  if (skipped_flat) {  // The summary is still that of the whole file.
    ReadOptions all = options;
    all.skip_flat = false;
    all.warn = IgnoreWarning;
    ASSIGN_OR_RETURN(const ProfileData whole, ReadText(input, all, info));
    ASSIGN_OR_RETURN(
        data.properties.summary,
        ComputeSummary(whole.functions, {.threads = options.threads}));
  }
  return data;
}

}  // namespace slimprof::internal
