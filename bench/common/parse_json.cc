#include "common/parse_json.h"

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace slimprof::bench {
namespace {

using internal::cli::Json;

// Receives what the parser finds, under the names that the library calls.
// The library's own arrays and objects would allocate in their destructors.
// NOLINTBEGIN(readability-identifier-naming)
struct JsonBuilder {
  bool null() { return Add({}); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string& /*text*/) {
    return Add(value);
  }
  bool string(std::string& text) { return Add(text); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) {
    return Open(Json(std::initializer_list<Json::Field>()));
  }
  bool key(std::string& text) {
    open.back().second = text;
    return true;
  }
  bool end_object() { return Close(); }
  bool start_array(size_t /*size*/) { return Open(Json::Array()); }
  bool end_array() { return Close(); }
  static bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                          const nlohmann::json::exception& /*error*/) {
    return false;
  }
  // NOLINTEND(readability-identifier-naming)

  bool Open(Json empty) {
    // Printing and destroying recurse, so deeper input is refused.
    constexpr size_t kMaxDepth = 100;
    open.emplace_back(std::move(empty), "");
    return open.size() <= kMaxDepth;
  }
  bool Close() {
    Json done = std::move(open.back().first);
    open.pop_back();
    return Add(std::move(done));
  }
  bool Add(Json value) {
    if (open.empty()) {
      result = std::move(value);
    } else if (auto& [outer, name] = open.back(); outer.is_array()) {
      outer.Append(std::move(value));
    } else {
      outer.Set(name, std::move(value));
    }
    return true;
  }

  std::vector<std::pair<Json, std::string>> open;  // Each with its last key.
  Json result;
};

}  // namespace

Json ParseJson(std::string_view text) {
  std::istringstream in{std::string(text)};
  Json json = ParseNextJson(in);
  return (in >> std::ws).eof() ? std::move(json) : Json();
}

Json ParseNextJson(std::istream& in) {
  JsonBuilder builder;
  if (!nlohmann::json::sax_parse(
          in, &builder, nlohmann::json::input_format_t::json, /*strict=*/false))
    return {};
  return std::move(builder.result);
}

}  // namespace slimprof::bench
