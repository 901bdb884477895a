#include "report/anatomy.h"

#include <algorithm>

#include "base/errors.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/demangle.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"
#include "storage/profile/view.h"

namespace slimprof::bench {
namespace {

constexpr size_t kListed = 15;

absl::StatusOr<Row> Describe(const internal::FunctionSource& source,
                             uint32_t function,
                             std::span<const Backend> backends) {
  internal::FunctionTree tree;
  RETURN_IF_ERROR(source.Decode(function, tree));
  const internal::FunctionKey key = source.key(function);
  const std::string name = source.KeyToString(key);
  Row row = {{"name", source.contexts() == nullptr ? Demangle(name) : name},
             {"nodes", tree.nodes.size()},
             {"records", tree.records.size()}};
  Row& bytes = row.Set("bytes", Row::Array());
  ASSIGN_OR_RETURN(const internal::SourcePtr alone,
                   CopySubset(source, {&function, 1}));
  for (const Backend backend : backends) {
    const HeapMeter meter;
    const absl::StatusOr<Profile> profile = internal::MakeProfile(
        {alone, {{.context_sensitive = source.contexts() != nullptr}}}, backend,
        {.eager = true});
    ASSIGN_OR_RETURN(const HeapFigures figures, meter.Read());
    RETURN_IF_ERROR(profile.status());
    bytes.Append(figures.heap_bytes);
  }
  return row;
}

}  // namespace

absl::Status AddAnatomy(const Workload& workload,
                        std::span<const Backend> backends, Row& row) {
  ASSIGN_OR_RETURN(const Profile profile,
                   LoadWorkload(workload, LazyBackend()));
  const internal::SourcePtr source = internal::DataOf(profile).functions;
  std::array<uint64_t, kRecordClasses.size()> nodes = {};
  std::vector<size_t> entries(source->size());
  RETURN_IF_ERROR(ScanFunctions(
      *source, {}, [&](size_t function, const internal::FunctionTree& tree) {
        entries[function] = tree.EntryCount();
        for (const internal::Node& node : tree.nodes)
          ++nodes[std::ranges::upper_bound(kRecordClasses,
                                           node.records.size()) -
                  kRecordClasses.begin() - 1];
      }));
  row.Set("nodes_by_records", Row::Array(nodes));
  std::vector<uint32_t> order = KeyOrder(*source);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t function) {
    return entries[function];
  });
  order.resize(std::min(order.size(), kListed));
  Row& costliest = row.Set("costliest", Row::Array());
  for (const uint32_t function : order) {
    ASSIGN_OR_RETURN(Row described, Describe(*source, function, backends));
    costliest.Append(std::move(described));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::bench
