// The libFuzzer target for the readers of perf.data and of perf script's text.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/counts.h"
#include "trace/trace.h"

namespace slimprof::internal::trace {
namespace {

class Checker final : public SampleSink {
 public:
  void Add(const Sample& sample, Locator& locator) override {
    samples = SaturatingAdd(samples, sample.weight);
    for (const Branch branch : sample.branches) {
      const Window& window = locator.Find(branch.from);
      if (branch.from - window.begin >= window.size &&
          branch.from != UINT64_MAX)
        std::abort();
    }
  }

  uint64_t samples = 0;
};

void Try(const std::string& bytes) {
  // No file has this name, so a directory's parts are not found.
  const std::string path = "/dev/null/trace";
  absl::StatusOr<TraceStream> stream =
      TraceStream::Open(path, Input::FromBytes(bytes, path));
  Checker checker;
  SampleSink* const sink = &checker;
  const absl::StatusOr<TraceStats> facts =
      ReadTrace(*stream, {&sink, 1},
                {.bias_of = [](const MappedFile& file, const Mapping&) {
                  return file.path.ends_with('p') ? std::optional<uint64_t>(1)
                                                  : std::nullopt;
                }});
  if (!facts.ok()) return;
  uint64_t placed = facts->unmapped;
  for (const MappedFile& file : facts->files)
    placed = SaturatingAdd(placed, file.samples);
  if (facts->samples != SaturatingAdd(checker.samples, facts->of_guests) ||
      placed != checker.samples)
    std::abort();
}

}  // namespace
}  // namespace slimprof::internal::trace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  slimprof::internal::trace::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
