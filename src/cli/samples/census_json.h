#ifndef SLIMPROF_CLI_SAMPLES_CENSUS_JSON_H_
#define SLIMPROF_CLI_SAMPLES_CENSUS_JSON_H_

#include "cli/framework/json.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {

inline Json ToJson(const Census& census) {
  return {{"functions", census.functions},
          {"inlinees", census.inlinees},
          {"records", census.records},
          {"zero_records", census.zero_records},
          {"call_targets", census.call_targets},
          {"vtable_counts", census.vtable_counts},
          {"max_inline_depth", census.max_inline_depth},
          {"samples", census.samples}};
}

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SAMPLES_CENSUS_JSON_H_
