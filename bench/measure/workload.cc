#include "measure/workload.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "file/input.h"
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
    return MergeProfiles(inputs, backend, {.threads = workload.threads});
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
  ASSIGN_OR_RETURN(const internal::InputPtr input,
                   internal::Input::OpenUnpacked(path));
  const absl::string_view text =
      absl::StripPrefix(internal::ToAbsl(input->bytes()), "\xef\xbb\xbf");
  std::vector<std::string> names;
  absl::flat_hash_set<absl::string_view> seen;
  for (const absl::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    const absl::string_view name = absl::StripAsciiWhitespace(line);
    if (seen.insert(name).second) names.emplace_back(name);
  }
  return names;
}

}  // namespace slimprof::bench
