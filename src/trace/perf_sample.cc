#include "trace/perf_sample.h"

#include <linux/perf_event.h>

#include "base/bytes.h"
#include "file/cursor.h"
#include "trace/perf_records.h"

namespace slimprof::internal::trace {
namespace {

// These are newer than the oldest kernel headers that the project builds with.
constexpr uint64_t kFormatLost = 1U << 4U;
constexpr auto kDeferredContext = static_cast<uint64_t>(-640);

size_t TakeCount(Cursor& in, size_t bytes_each) {
  return in.CheckCount(0, "", in.U64(""), bytes_each);
}

void SkipWords(Cursor& in, uint64_t words) { in.Take(8 * words, ""); }

void SkipValues(Cursor& in, uint64_t format) {
  const uint64_t values =
      (format & PERF_FORMAT_GROUP) != 0 ? TakeCount(in, 8) : 1;
  SkipWords(in, WordsFor(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
                                   PERF_FORMAT_TOTAL_TIME_RUNNING)) +
                    (values *
                     (1 + WordsFor(format & (PERF_FORMAT_ID | kFormatLost)))));
}

void ReadStack(Cursor& in, std::vector<uint64_t>& stack) {
  const std::string_view frames = in.Take(8 * TakeCount(in, 8), "");
  for (size_t at = 0; at < frames.size(); at += 8) {
    const auto address = Load<uint64_t>(&frames[at]);
    // What follows is no frame, but the key of a later record.
    if (address == kDeferredContext) return;
    if (address < static_cast<uint64_t>(PERF_CONTEXT_MAX))
      stack.push_back(address);
  }
}

void ReadBranchStack(Cursor& in, uint64_t type, std::vector<Branch>& branches) {
  constexpr size_t kEntryBytes = 24;
  // Two bits of an entry's flags tell what became of a speculated branch.
  constexpr size_t kOutcomeByte = 19;
  constexpr unsigned kWrongPath = 1;
  const size_t count = TakeCount(in, kEntryBytes);
  // Without entries, the kernel may leave out the hardware index too.
  if (count == 0) return;
  SkipWords(in, WordsFor(type & PERF_SAMPLE_BRANCH_HW_INDEX));
  const std::string_view entries = in.Take(count * kEntryBytes, "");
  for (size_t at = 0; at < entries.size(); at += kEntryBytes) {
    // Hardware that recorded nothing leaves zeros.
    const auto branch = Load<Branch>(&entries[at]);
    if ((branch.from | branch.to) != 0 &&
        (Load<uint8_t>(&entries[at + kOutcomeByte]) & 3U) != kWrongPath)
      branches.push_back(branch);
  }
}

}  // namespace

// The id has the same place in the samples of every event.
const PerfEvent* EventOfSample(std::string_view record,
                               const PerfHeader& header) {
  const PerfEvent* const first = header.EventWithId(0);
  if (header.events.size() < 2) return first;
  const uint64_t type = first->sample_type;
  if ((type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) == 0) return first;
  size_t at = kRecordHeaderBytes;
  if ((type & PERF_SAMPLE_IDENTIFIER) == 0)
    at += 8 * WordsFor(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                               PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
  return at + 8 <= record.size()
             ? header.EventWithId(Load<uint64_t>(&record[at]))
             : nullptr;
}

uint64_t TimeOfRecord(std::string_view record, const PerfHeader& header) {
  const auto word_from_end = [record](uint64_t words) {
    return 8 * words < record.size()
               ? Load<uint64_t>(&record[record.size() - (8 * words)])
               : 0;
  };
  const PerfEvent* event = header.EventWithId(0);
  if (event != nullptr && (event->sample_type & PERF_SAMPLE_IDENTIFIER) != 0)
    event = header.EventWithId(word_from_end(1));
  if (event == nullptr || (event->sample_type & PERF_SAMPLE_TIME) == 0)
    return 0;
  return word_from_end(
      WordsFor(event->sample_type &
               (PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)));
}

[[gnu::flatten]] bool ParseSample(std::string_view record,
                                  const PerfEvent& event,
                                  std::vector<uint64_t>& stack,
                                  std::vector<Branch>& branches,
                                  Sample& sample) {
  Cursor in({record.substr(kRecordHeaderBytes)});
  const auto has = [&event](uint64_t bits) {
    return (event.sample_type & bits) != 0;
  };
  sample.event = event.name;
  sample.in_guest = IsOfGuest(record);
  SkipWords(in, WordsFor(event.sample_type & PERF_SAMPLE_IDENTIFIER));
  if (has(PERF_SAMPLE_IP)) sample.ip = in.U64("");
  if (has(PERF_SAMPLE_TID))
    sample.pid = sample.stated_pid = static_cast<uint32_t>(in.U64(""));
  if (has(PERF_SAMPLE_TIME)) sample.time = in.U64("");
  SkipWords(
      in, WordsFor(event.sample_type &
                   (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                    PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)));
  if (has(PERF_SAMPLE_READ)) SkipValues(in, event.read_format);
  stack.clear();
  if (has(PERF_SAMPLE_CALLCHAIN)) ReadStack(in, stack);
  if (has(PERF_SAMPLE_RAW)) in.Take(in.U32(""), "");
  branches.clear();
  if (has(PERF_SAMPLE_BRANCH_STACK) && !event.ListsOpenCalls())
    ReadBranchStack(in, event.branch_type, branches);
  sample.stack = stack;
  sample.branches = branches;
  return in.ok();
}

}  // namespace slimprof::internal::trace
