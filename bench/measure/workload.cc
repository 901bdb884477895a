#include "measure/workload.h"

#include "absl/container/flat_hash_set.h"
#include "base/errors.h"
#include "base/losses.h"
#include "file/lists.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/select.h"

namespace slimprof::bench {

absl::StatusOr<Profile> LoadWorkload(const Workload& workload,
                                     Backend backend) {
  if (workload.paths.size() > 1) {
    std::vector<MergeInput> inputs;
    inputs.reserve(workload.paths.size());
    for (const std::string& path : workload.paths) inputs.push_back({path});
    return MergeProfiles(
        inputs, backend,
        {.threads = workload.threads, .warn = internal::IgnoreWarning});
  }
  const std::string& path = workload.paths.front();
  const ReadOptions options = workload.read_options();
  if (!workload.functions) return ReadProfile(path, backend, options);
  ASSIGN_OR_RETURN(const Profile file,
                   ReadProfile(path, LazyBackend(), options));
  return SelectFunctions(file, {.functions = *workload.functions}, backend);
}

absl::StatusOr<std::vector<std::string>> ReadFunctionList(
    const std::string& path) {
  ASSIGN_OR_RETURN(const auto lines,
                   internal::ReadList(path, internal::Comments::kNone));
  std::vector<std::string> names;
  absl::flat_hash_set<absl::string_view> seen;
  for (const internal::ListLine& line : lines) {
    if (seen.insert(line.text).second) names.push_back(line.text);
  }
  return names;
}

}  // namespace slimprof::bench
