#ifndef SLIMPROF_CLI_FRAMEWORK_JSON_H_
#define SLIMPROF_CLI_FRAMEWORK_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

namespace slimprof::internal::cli {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD. Pure ASCII is safe on any terminal.
inline std::string Dump(const Json& json, bool ascii = true) {
  return json.dump(2, ' ', ascii, Json::error_handler_t::replace);
}

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_JSON_H_
