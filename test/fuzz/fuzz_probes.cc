// The libFuzzer target for the sections of pseudo probes. The first byte tells
// where the probes end and their descriptions begin.

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "program/probes.h"

namespace slimprof::internal::program {
namespace {

void Try(std::string_view bytes) {
  if (bytes.size() < 9) return;
  const std::string_view records =
      bytes.substr(1, static_cast<uint8_t>(bytes[0]));
  const auto first = Load<Guid>(bytes.data() + 1);
  ProbeFilter filter;
  filter.functions.insert(first);
  filter.symbols[first] = 0x1100;
  NamePool names;
  const absl::StatusOr<Probes> probes = Probes::Read(
      {{records}, {bytes.substr(1 + records.size())}, 0x1000}, filter, names);
  if (!probes.ok()) return;
  size_t listed = 0;
  for (uint32_t record = 0; record < probes->records().size(); ++record) {
    for (const Probe& probe : probes->OfRecord(record))
      listed += probe.address != kOutside ? 1 : 0;
  }
  if (listed != probes->In({0, kOutside}).size()) std::abort();
  for (const Probe& probe : probes->In({0, kOutside})) {
    std::vector<ContextFrame> frames(1);
    probes->AppendFrames(probe.record, probe.index, frames);
    if (Index(frames.back().name) >= names.size() ||
        frames.back().location.line != probe.index)
      std::abort();
  }
}

}  // namespace
}  // namespace slimprof::internal::program

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  slimprof::internal::program::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
