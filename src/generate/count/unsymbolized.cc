#include "generate/count/unsymbolized.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "file/lists.h"
#include "names/name_table.h"
#include "trace/line_reader.h"

namespace slimprof::internal::generate {
namespace {

// The format's address for anything outside the binary, before the origin is
// subtracted.
constexpr uint64_t kExternal = 1;

uint64_t OriginOf(const program::Image& image, AddressBase base) {
  constexpr uint64_t kPageBytes = 4096;
  if (base == AddressBase::kZero) return 0;
  for (const program::Segment& segment : image.file().segments()) {
    if (base == AddressBase::kFirstSegment && segment.address >= kPageBytes)
      return segment.address / kPageBytes * kPageBytes;
  }
  return image.base();
}

bool IsNumber(absl::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

std::pair<absl::string_view, absl::string_view> Split(
    absl::string_view text, absl::string_view separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

class UnsymbolizedReader {
 public:
  UnsymbolizedReader(trace::TraceStream& stream, uint64_t weight,
                     program::Program& program, const Settings& settings,
                     Counts& counts)
      : name_(stream.name()),
        lines_(stream),
        weight_(weight),
        program_(program),
        warn_(settings.common.warn),
        origin_(OriginOf(program.image(), settings.address_base)),
        counts_(counts) {}

  absl::StatusOr<bool> Read() {
    bool has_contexts = false;
    RETURN_IF_ERROR(Advance());
    while (!line_.empty()) {
      ContextId key = kNoContext;
      if (line_.starts_with('[') && line_.ends_with(']')) {
        has_contexts = true;
        ASSIGN_OR_RETURN(key,
                         ReadKey(ToAbsl(line_.substr(1, line_.size() - 2))));
        RETURN_IF_ERROR(Advance());
      }
      RETURN_IF_ERROR(ReadList(key, /*branches=*/false));
      RETURN_IF_ERROR(ReadList(key, /*branches=*/true));
    }
    if (off_instruction_ > on_instruction_) {
      return InvalidArgument(name_, ": most of its addresses in ",
                             program_.name(),
                             " are not those of an instruction; it is of "
                             "another build, or see --use-offset");
    }
    if (outside_ != 0) {
      Warn(warn_, name_, ": ", outside_, " of its ", ranges_,
           " ranges are not in the code of ", program_.name(),
           ", and are left out; see --use-offset");
    }
    return has_contexts;
  }

 private:
  absl::Status Advance() {
    ASSIGN_OR_RETURN(line_, lines_.Next());
    return absl::OkStatus();
  }

  absl::Status Expected(const char* what, bool branches) const {
    // In the text of create_llvm_prof, single addresses stand between the
    // ranges and the branches.
    const auto [place, count] = Split(ToAbsl(line_), ":");
    uint64_t address = 0;
    if (IsNumber(count) &&
        (branches ? absl::SimpleHexAtoi(place, &address)
                  : line_.find("->") != std::string_view::npos)) {
      return lines_.Error(
          "this is the text of create_llvm_prof, with ranges, addresses and "
          "branches, which is "
          "not supported; give the perf.data that it was made from");
    }
    return lines_.Error(
        Cat("expected ", what, ", but found ",
            line_.empty() ? "the end of the file" : Quote(line_)));
  }

  absl::Status ReadList(ContextId key, bool branches) {
    uint64_t left = 0;
    if (!absl::SimpleAtoi(ToAbsl(line_), &left))
      return Expected(
          branches ? "the number of branches" : "the number of ranges",
          branches);
    for (; left > 0; --left) {
      RETURN_IF_ERROR(Advance());
      const auto [ends, count_text] = Split(ToAbsl(line_), ":");
      const auto [from_text, to_text] = Split(ends, branches ? "->" : "-");
      uint64_t from = 0;
      uint64_t to = 0;
      uint64_t count = 0;
      if (!absl::SimpleHexAtoi(from_text, &from) ||
          !absl::SimpleHexAtoi(to_text, &to) ||
          !absl::SimpleAtoi(count_text, &count))
        return Expected(branches ? "FROM->TO:COUNT" : "FIRST-LAST:COUNT",
                        branches);
      const Count entry{key, ToAddress(from), ToAddress(to),
                        Saturate(WideSum{count} * weight_)};
      ranges_ += branches ? 0 : 1;
      for (const Address end : {entry.from, entry.to}) {
        if (end != kOutside)
          ++(program_.code().At(end).exists() ? on_instruction_
                                              : off_instruction_);
      }
      if (entry.to != kOutside && (branches || entry.from <= entry.to)) {
        (branches ? counts_.branches : counts_.ranges).push_back(entry);
      } else if (!branches) {
        ++outside_;
      }
    }
    return Advance();
  }

  Address ToAddress(uint64_t written) const {
    return written + origin_ == kExternal
               ? kOutside
               : program_.image().ToAddress(written + origin_);
  }

  absl::StatusOr<ContextId> ReadKey(absl::string_view text) {
    if (text.empty()) return kNoContext;
    const std::vector<absl::string_view> words =
        absl::StrSplit(text, ToAbsl(kFrameSeparator));
    if (words.size() > kMaxContextFrames)
      return lines_.Error(Cat("a context has more than the limit of ",
                              kMaxContextFrames, " frames"));
    std::vector<ContextFrame> frames;
    for (const absl::string_view word : words) {
      uint64_t address = 0;
      const bool is_address =
          ToStd(word).starts_with("0x") && absl::SimpleHexAtoi(word, &address);
      if (is_address != program_.has_probes()) {
        return lines_.Error(
            is_address
                ? "its contexts are addresses, which need a binary with probes"
                : "its contexts are names; give --use-dwarf-correlation");
      }
      if (!is_address) {
        ASSIGN_OR_RETURN(frames.emplace_back(),
                         ReadFrame(word, frames.size() + 1 == words.size()));
      } else if (ToAddress(address) == kOutside) {
        frames.clear();
      } else {
        frames.push_back({NameId{ToAddress(address)}});
      }
    }
    return frames.empty() ? kNoContext : Intern(counts_.keys, frames);
  }

  // Parses "NAME:LINE.DISCRIMINATOR". The last frame is a name alone.
  absl::StatusOr<ContextFrame> ReadFrame(absl::string_view text, bool is_last) {
    const size_t colon = is_last ? text.size() : text.rfind(':');
    ContextFrame frame;
    const auto [line, discriminator] =
        Split(text.substr(std::min(colon + 1, text.size())), ".");
    if (colon == 0 || colon == absl::string_view::npos ||
        (!is_last &&
         (!absl::SimpleAtoi(line, &frame.location.line) ||
          frame.location.line > kMaxLineOffset ||
          (!discriminator.empty() &&
           !absl::SimpleAtoi(discriminator, &frame.location.discriminator)))))
      return lines_.Error("expected NAME:LINE, but found " +
                          Quote(ToStd(text)));
    ASSIGN_OR_RETURN(frame.name,
                     program_.names()->Intern(ToStd(text.substr(0, colon))));
    return frame;
  }

  std::string name_;
  trace::LineReader lines_;
  std::string_view line_;
  uint64_t weight_;
  program::Program& program_;
  const WarningHandler& warn_;
  uint64_t origin_;
  Counts& counts_;
  size_t ranges_ = 0;
  size_t outside_ = 0;
  // Addresses that begin an instruction, and others in the code.
  size_t on_instruction_ = 0;
  size_t off_instruction_ = 0;
};

}  // namespace

bool IsUnsymbolized(std::string_view start) {
  std::array<absl::string_view, 2> lines;
  size_t count = 0;
  for (const absl::string_view line : absl::StrSplit(
           ToAbsl(SkipByteOrderMark(start)), '\n', absl::SkipWhitespace())) {
    lines[count++] = absl::StripTrailingAsciiWhitespace(line);
    if (count == lines.size()) break;
  }
  if (ToStd(lines[0]).starts_with('['))
    return ToStd(lines[0]).ends_with(']') &&
           IsNumber(absl::StripAsciiWhitespace(lines[1]));
  // The text of perf script may begin with a number too, which is a weight.
  if (lines[0] == "0") return IsNumber(lines[1]);
  const auto [range, times] = Split(absl::StripAsciiWhitespace(lines[1]), ":");
  return IsNumber(lines[0]) && IsNumber(times) &&
         range.find('-') != absl::string_view::npos;
}

absl::StatusOr<bool> ReadUnsymbolized(trace::TraceStream& stream,
                                      uint64_t weight,
                                      program::Program& program,
                                      const Settings& settings,
                                      Counts& counts) {
  return UnsymbolizedReader(stream, weight, program, settings, counts).Read();
}

absl::Status WriteUnsymbolized(const Counts& counts,
                               const program::Program& program,
                               const Settings& settings, Output& output) {
  const uint64_t origin = OriginOf(program.image(), settings.address_base);
  const auto written = [&](Address address) {
    return (address == kOutside ? kExternal
                                : program.image().base() + address) -
           origin;
  };
  struct Block {
    std::string key;
    std::span<const Count> ranges;
    std::span<const Count> branches;
  };
  std::vector<Block> blocks;
  std::vector<ContextFrame> frames;
  for (const auto& [key, ranges, branches] : counts.ByKey()) {
    std::string& text = blocks.emplace_back(Block{"", ranges, branches}).key;
    if (key != kNoContext && !program.has_probes())
      counts.keys.AppendTo(key, *program.names(), text);
    if (!program.has_probes()) continue;
    counts.keys.GetFrames(key, frames);
    for (const ContextFrame& frame : frames)
      absl::StrAppend(&text, text.empty() ? "" : ToAbsl(kFrameSeparator), "0x",
                      absl::Hex(written(Index(frame.name))));
  }
  std::ranges::sort(blocks, {}, &Block::key);
  const char* const indent = counts.has_contexts ? "  " : "";
  std::string text;
  std::vector<Count> list;
  for (const Block& block : blocks) {
    if (counts.has_contexts) absl::StrAppend(&text, "[", block.key, "]\n");
    for (const auto& [entries, separator] :
         {std::pair(block.ranges, "-"), {block.branches, "->"}}) {
      // kOutside wraps to 0, since the address that stands for it is the
      // lowest.
      list.assign(entries.begin(), entries.end());
      std::ranges::stable_sort(
          list, {}, [](const Count& entry) { return entry.from + 1; });
      absl::StrAppend(&text, indent, list.size(), "\n");
      for (const Count& entry : list) {
        absl::StrAppend(&text, indent, absl::Hex(written(entry.from)),
                        separator, absl::Hex(written(entry.to)), ":",
                        entry.count, "\n");
      }
    }
    constexpr size_t kBatchBytes = size_t{256} << 10U;
    if (text.size() < kBatchBytes) continue;
    RETURN_IF_ERROR(output.Append(text));
    text.clear();
  }
  return output.Append(text);
}

}  // namespace slimprof::internal::generate
