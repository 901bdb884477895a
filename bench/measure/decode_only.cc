#include "base/errors.h"
#include "measure/subject.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"

namespace slimprof::bench {

absl::StatusOr<Totals> DecodeOnly(const Workload& workload) {
  ASSIGN_OR_RETURN(const Profile file, LoadWorkload(workload, LazyBackend()));
  Totals totals;
  RETURN_IF_ERROR(internal::ScanFunctions(
      *internal::DataOf(file).functions, {},
      [&](size_t /*function*/, internal::FunctionTree& tree) {
        ++totals.functions;
        totals.inlinees += tree.nodes.size() - 1;
        totals.records += tree.records.size();
        totals.call_targets += tree.targets.size();
      }));
  return totals;
}

}  // namespace slimprof::bench
