// llvm-profgen's unsymbolized profile: the counts of ranges and branches as
// text.
#ifndef SLIMPROF_GENERATE_COUNT_UNSYMBOLIZED_H_
#define SLIMPROF_GENERATE_COUNT_UNSYMBOLIZED_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "generate/counts.h"
#include "generate/settings.h"
#include "slimprof/output.h"
#include "trace/trace_stream.h"

namespace slimprof::internal::generate {

bool IsUnsymbolized(std::string_view start);

// Adds to `counts`, and tells whether the file has contexts.
absl::StatusOr<bool> ReadUnsymbolized(trace::TraceStream& stream,
                                      uint64_t weight,
                                      program::Program& program,
                                      const Settings& settings, Counts& counts);

absl::Status WriteUnsymbolized(const Counts& counts,
                               const program::Program& program,
                               const Settings& settings, Output& output);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_UNSYMBOLIZED_H_
