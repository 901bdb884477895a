#ifndef SLIMPROF_CLI_FRAMEWORK_JSON_H_
#define SLIMPROF_CLI_FRAMEWORK_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

#include "slimprof/inspect.h"

namespace slimprof::cli {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD. Pure ASCII is safe on any terminal.
inline std::string Dump(const Json& json, bool ascii = true) {
  return json.dump(2, ' ', ascii, Json::error_handler_t::replace);
}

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

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_JSON_H_
