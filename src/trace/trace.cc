#include "trace/trace.h"

#include "base/errors.h"
#include "trace/perf_records.h"
#include "trace/session.h"

namespace slimprof::internal::trace {
namespace {

constexpr std::string_view kBigEndianPerfMagic = "2ELIFREP";
// A NUL within so many first bytes shows that a file is not text.
constexpr size_t kSniffedBytes = 256;

}  // namespace

absl::StatusOr<TraceStats> ReadTrace(TraceStream& stream,
                                     std::span<SampleSink* const> sinks,
                                     const TraceOptions& options) {
  const std::string_view head = stream.head();
  Session session(stream, sinks, options);
  if (head.starts_with(kBigEndianPerfMagic)) {
    return absl::UnimplementedError(
        stream.name() +
        ": perf.data of a big-endian machine is not supported; give the text "
        "of perf script");
  }
  if (head.starts_with(kPerfMagic)) {
    RETURN_IF_ERROR(ReadPerfData(stream, session));
    return session.Finish();
  }
  if (head.empty())
    return InvalidArgument(stream.name(), ": the file is empty");
  if (const char* other = DescribeOtherFile(head))
    return InvalidArgument(stream.name(), ": not a trace: it is ", other);
  if (head.substr(0, kSniffedBytes).find('\0') != std::string_view::npos) {
    return InvalidArgument(stream.name(),
                           ": not a trace: it is neither perf.data nor text");
  }
  RETURN_IF_ERROR(ReadPerfScript(stream, session));
  return session.Finish();
}

bool StartsLikeTrace(std::string_view start) {
  return start.starts_with(kPerfMagic) ||
         start.starts_with(kBigEndianPerfMagic) || StartsLikePerfScript(start);
}

}  // namespace slimprof::internal::trace
