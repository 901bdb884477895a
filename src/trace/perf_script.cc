// The text of `perf script`.

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/text.h"
#include "file/lists.h"
#include "trace/line_reader.h"
#include "trace/script_line.h"
#include "trace/session.h"

namespace slimprof::internal::trace {
namespace {

constexpr std::string_view kRecordMark = "PERF_RECORD_";
constexpr size_t kMaxLineBytes = size_t{1} << 20U;
constexpr size_t kNpos = std::string_view::npos;

// Parses the samples of one batch. A sample is one line, or else a line of
// fields, a line for each frame, and a line of branches, each of which may be
// absent.
class SampleParser {
 public:
  SampleParser(const AddressSpaces& spaces, uint64_t mapped_at,
               Session::Worker& worker)
      : spaces_(spaces),
        mapped_at_(mapped_at),
        locators_{Locator(spaces, true), Locator(spaces, false)},
        worker_(worker) {}

  void Read(std::string_view text, uint64_t offset) {
    for (std::string_view rest = text; !rest.empty();) {
      time_ = offset + (rest.data() - text.data());
      const std::string_view line = TakeLine(rest);
      if (const size_t size = SourceLineSize(rest); size != 0) {
        rest.remove_prefix(size);
        const std::string_view more = TakeLine(rest);
        if (const size_t at = FindBranches(more); at != kNpos) {
          ReadBranches(line, more.substr(at));
          continue;
        }
      }
      ReadLine(line, rest.starts_with('\t'));
    }
    Flush();
  }

 private:
  void ReadLine(std::string_view line, bool frames_follow) {
    const size_t branches_at = FindBranches(line);
    const std::string_view before = line.substr(0, branches_at);
    // A crash may leave zeros in place of any number of lines.
    if (before.find('\0') != kNpos) {
      AddUnreadable(line);
      return Flush();
    }
    if (line.empty() || line[0] == '#' || before.find(kRecordMark) != kNpos)
      return Flush();
    if (branches_at != kNpos)
      return ReadBranches(before, line.substr(branches_at));
    if (line[0] == '\t') {
      if (!is_stack_) Flush();
      is_stack_ = true;
      if (line.ends_with("(inlined)")) return;
      const std::optional<uint64_t> frame = ParseFrame(line);
      return frame ? worker_.stack.push_back(*frame) : AddUnreadable(line);
    }
    if (const std::optional<uint64_t> weight = ParseWeight(line)) {
      Flush();
      weight_ = *weight;
      return;
    }
    const LineFields fields = ParseFields(line);
    const bool is_bare = fields.ip && fields.words == 1;
    if (is_stack_ || !is_bare) Flush();
    if (frames_follow && !fields.ip_is_aligned) {
      Flush();
      fields_ = fields;
      is_stack_ = true;
    } else if (is_bare) {
      // A bare address is a sample, unless branches follow that make it a
      // frame.
      worker_.stack.push_back(*fields.ip);
    } else if (fields.ip) {
      Deliver(fields, *fields.ip, {});
    } else if (fields.event.empty()) {
      AddUnreadable(line);
    }
  }

  void ReadBranches(std::string_view before, std::string_view text) {
    LineFields fields = ParseFields(before);
    if (fields.words == 0) {
      fields = fields_;
    } else {
      Flush();
    }
    if (!ParseBranches(text, worker_.branches))
      AddUnreadable(
          worker_.branches.empty() ? text : text.substr(text.rfind(' ') + 1));
    if (!worker_.branches.empty())
      Deliver(fields, fields.ip.value_or(worker_.branches[0].to),
              worker_.stack);
    worker_.branches.clear();
    worker_.stack.clear();
    Flush();
  }

  // Delivers the pending addresses, which have turned out to have no branches.
  void Flush() {
    if (is_stack_ && !worker_.stack.empty()) {
      Deliver(fields_, worker_.stack[0], worker_.stack);
    } else {
      for (const uint64_t ip : worker_.stack) Deliver({}, ip, {});
    }
    worker_.stack.clear();
    fields_ = {};
    is_stack_ = false;
  }

  void Deliver(const LineFields& fields, uint64_t ip,
               std::span<const uint64_t> stack) {
    // Without --show-task-events, a child has no mappings of its own.
    const bool known = fields.pid != kAnyProcess && spaces_.Knows(fields.pid);
    Sample sample{
        .pid = known ? fields.pid : kAnyProcess,
        .stated_pid = known || fields.pid_is_certain ? fields.pid : kAnyProcess,
        .time = time_,
        .weight = std::exchange(weight_, 1),
        .ip = ip,
        .branches = worker_.branches,
        .stack = stack,
        .event = fields.event};
    worker_.Add(sample, locators_[time_ < mapped_at_ ? 0 : 1]);
  }

  void AddUnreadable(std::string_view text) {
    worker_.AddUnreadable(time_, Quote(text));
  }

  const AddressSpaces& spaces_;
  uint64_t mapped_at_;
  // For the samples before the binary is first mapped, and for those after.
  std::array<Locator, 2> locators_;
  Session::Worker& worker_;
  uint64_t time_ = 0;  // A sample's offset in the text serves as its time.
  uint64_t weight_ = 1;
  LineFields fields_;
  bool is_stack_ = false;
};

// The last place in `text` that is between samples, or 0.
size_t LastBoundary(std::string_view text) {
  constexpr size_t kMostFrames = 4096;
  size_t fallback = 0;
  size_t end = text.rfind('\n') + 1;
  for (size_t lines = 0; end > 0 && (lines < kMostFrames || fallback == 0);
       ++lines) {
    const size_t begin = text.substr(0, end - 1).rfind('\n') + 1;
    std::string_view rest = text.substr(begin, end - begin);
    const std::string_view line = TakeLine(rest);
    if (FindBranches(line) != kNpos) return end;
    // A weight may stand before the blank line of its sample.
    if (fallback == 0 && end < text.size() && text[end] != '\t' &&
        text.find('\n', end) != kNpos &&
        SourceLineSize(text.substr(end)) == 0 && !line.empty() &&
        !ParseWeight(line))
      fallback = end;
    end = begin;
  }
  return fallback;
}

// Cuts the text into batches of whole samples.
class ScriptReader {
 public:
  ScriptReader(TraceStream& stream, Session& session)
      : stream_(stream), session_(session) {}

  absl::Status Read() {
    session_.stats().format = "perf script";
    return session_.Run([this](Batch& batch) { return Fill(batch); },
                        [this](const Batch& batch, Session::Worker& worker) {
                          SampleParser(session_.spaces(), mapped_at_, worker)
                              .Read(batch.bytes.view(), batch.offset);
                        });
  }

 private:
  absl::Status Fill(Batch& batch) {
    ByteBuffer& bytes = batch.bytes;
    bytes.Append(rest_);
    size_t size = 0;
    for (size_t wanted = Batch::kBytes; size == 0 && !ended_;
         wanted = 2 * bytes.size()) {
      if (bytes.size() > kMaxLineBytes) {
        return OutOfRange(session_.name(), ": byte ", offset_,
                          ": a sample is longer than the limit of ",
                          kMaxLineBytes, " bytes");
      }
      while (bytes.size() < wanted && !ended_) {
        ASSIGN_OR_RETURN(const std::string_view more, stream_.Next());
        ended_ = more.empty();
        // A crash may leave gigabytes of zeros, of which one buffer is kept.
        if (bytes.view().ends_with('\0') &&
            more.find_first_not_of('\0') == kNpos)
          continue;
        bytes.Append(offset_ == 0 && bytes.size() == 0 ? SkipByteOrderMark(more)
                                                       : more);
      }
      if (std::string_view text = bytes.view();
          offset_ == 0 && TakeLine(text).find('\r') != kNpos)
        return InvalidArgument(session_.name(), ":1: ", kBareReturn);
      size = ended_ ? IntactSize(bytes.view()) : LastBoundary(bytes.view());
    }
    rest_ = ended_ ? "" : bytes.view().substr(size);
    bytes.Commit(bytes.data() + size);
    std::fill_n(bytes.Reserve(kLinePadding), kLinePadding, '\n');
    batch.offset = std::exchange(offset_, offset_ + size);
    RETURN_IF_ERROR(ApplyRecords(batch));
    session_.ShowProgress(stream_.stored_bytes_read(), stream_.stored_size());
    return absl::OkStatus();
  }

  // How many bytes of `text`, the end of the trace, are intact. An editor may
  // leave out the last newline, so a last word counts if it looks like the one
  // before it.
  size_t IntactSize(std::string_view text) const {
    if (text.empty() || absl::ascii_isspace(text.back())) return text.size();
    if (text.back() == '\0') {
      session_.WarnLater(
          "the trace is cut, and ends in zeros; the samples before them are "
          "used");
      return text.rfind('\n') + 1;
    }
    const size_t word = text.find_last_of(" \t\n") + 1;
    const std::string_view head = StripTrailingBlanks(text.substr(0, word));
    const std::string_view before = head.substr(head.find_last_of(" \t\n") + 1);
    const std::string_view last = text.substr(word);
    const auto slashes = std::ranges::count(last, '/');
    const size_t line = text.rfind('\n') + 1;
    // perf pads a whole address to kIpColumns, so a shorter line is cut.
    const bool is_cut =
        last.starts_with("0x") || last == "0"
            ? slashes < 2 &&
                  (slashes == 0 || std::ranges::count(before, '/') > 1)
            : ParseFrame(last) && last.size() < before.size() &&
                  text.size() - line < kIpColumns && before.size() < kIpColumns;
    if (!is_cut) return text.size();
    session_.WarnLater(
        "the trace is cut in its last line; the samples before it are used");
    return line;
  }

  // Applies the mappings, forks and execs of a batch before its samples are
  // read.
  absl::Status ApplyRecords(const Batch& batch) {
    const std::string_view text = batch.bytes.view();
    std::unique_lock<std::shared_mutex> paused;
    // The search starts at the underscore, since the flags of branches are full
    // of the mark's first letters.
    constexpr size_t kUnderscore = kRecordMark.find('_');
    for (size_t at = kUnderscore;
         (at = text.find(kRecordMark.substr(kUnderscore), at)) != kNpos;) {
      std::string_view rest = text.substr(at - kUnderscore);
      const uint64_t time = batch.offset + at;
      const std::string_view line = TakeLine(rest);
      at = text.size() - rest.size() + kUnderscore;
      RETURN_IF_ERROR(session_.CountRetainedBytes(line.size(),
                                                  stream_.stored_bytes_read()));
      if (!paused) paused = session_.PauseWorkers();
      if (line.starts_with("PERF_RECORD_MMAP")) {
        AddMapping(time, line);
      } else if (line.starts_with("PERF_RECORD_FORK(")) {
        // "(PID:TID):(PARENT:TID)"
        const uint32_t pid = NumberAt(line, line.find('(') + 1);
        const uint32_t parent = NumberAt(line, line.rfind('(') + 1);
        if (pid != parent) session_.spaces().Fork(time, pid, parent);
      } else if (line.starts_with("PERF_RECORD_COMM exec")) {
        // "NAME:PID/TID"
        session_.spaces().Exec(time, NumberAt(line, line.rfind(':') + 1));
      }
    }
    return absl::OkStatus();
  }

  static uint32_t NumberAt(std::string_view line, size_t at) {
    line = line.substr(at);
    return static_cast<uint32_t>(
        ParseWeight(line.substr(0, line.find_first_not_of("0123456789")))
            .value_or(0));
  }

  void AddMapping(uint64_t time, std::string_view line) {
    std::optional<MappingLine> parsed = ParseMappingLine(line);
    if (!parsed) {
      if (!std::exchange(warned_of_mapping_, true)) {
        session_.WarnLater("byte ", time, ": cannot read the mapping ",
                           Quote(line));
      }
      return;
    }
    if (!parsed->executable) return;
    session_.Map(time, parsed->mapping, std::move(parsed->file),
                 /*for_any_process=*/true);
    if (session_.stats().maps_binary) mapped_at_ = std::min(mapped_at_, time);
  }

  TraceStream& stream_;
  Session& session_;
  std::string rest_;  // Read, and not yet in a batch.
  uint64_t offset_ = 0;
  bool ended_ = false;

  uint64_t mapped_at_ = UINT64_MAX;  // When the binary was first mapped.
  bool warned_of_mapping_ = false;
};

}  // namespace

absl::Status ReadPerfScript(TraceStream& stream, Session& session) {
  return ScriptReader(stream, session).Read();
}

bool StartsLikePerfScript(std::string_view start) {
  // The header that --header prints may be longer than `start`.
  if (start.starts_with("# ========\n# captured on")) return true;
  constexpr size_t kLines = 200;
  for (size_t lines = 0; lines < kLines && !start.empty();) {
    const std::string_view line = TakeLine(start);
    if (line.starts_with('#')) continue;
    if (FindBranches(line) != kNpos || ParseMappingLine(line)) return true;
    if (line.find(kRecordMark) == kNpos) ++lines;
  }
  return false;
}

}  // namespace slimprof::internal::trace
