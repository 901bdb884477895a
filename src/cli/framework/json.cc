#include "cli/framework/json.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <istream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

namespace slimprof::internal::cli {

// Converts between Json and the values that the library parses and prints.
struct JsonLibrary {
  using Value = nlohmann::ordered_json;
  using Kind = Json::Kind;

  // Conversion recurses, so deeper input is refused.
  static constexpr int kMaxDepth = 100;

  static std::optional<Json> Import(const Value& value, int depth = 0) {
    if (depth > kMaxDepth) return std::nullopt;
    if (value.is_null()) return Json();
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number_unsigned()) return value.get<uint64_t>();
    if (value.is_number_integer()) return value.get<int64_t>();
    if (value.is_number()) return value.get<double>();
    if (value.is_string()) return value.get<std::string>();
    Json json(value.is_array() ? Kind::kArray : Kind::kObject, 0);
    for (auto at = value.begin(); at != value.end(); ++at) {
      std::optional<Json> inner = Import(*at, depth + 1);
      if (!inner) return std::nullopt;
      json.values_.push_back(*std::move(inner));
      if (value.is_object()) json.keys_.push_back(at.key());
    }
    return json;
  }

  static Value Export(const Json& json) {
    switch (json.kind_) {
      case Kind::kNull:
        return nullptr;
      case Kind::kBool:
        return json.bits_ != 0;
      case Kind::kSigned:
        return json.integer();
      case Kind::kUnsigned:
        return json.bits_;
      case Kind::kDouble:
        return json.number();
      case Kind::kString:
        return json.text_;
      case Kind::kArray: {
        Value::array_t array;
        for (const Json& value : json.values_) array.push_back(Export(value));
        return array;
      }
      case Kind::kObject:
        break;
    }
    Value::object_t object;
    object.reserve(json.keys_.size());  // Growing would copy every value.
    for (size_t i = 0; i < json.keys_.size(); ++i)
      object.emplace_back(json.keys_[i], Export(json.values_[i]));
    return object;
  }

  static std::string Dump(const Json& json, int indent, bool ascii) {
    return Export(json).dump(indent, ' ', ascii,
                             Value::error_handler_t::replace);
  }
};

Json::Json() = default;
Json::Json(const Json&) = default;
Json::Json(Json&&) noexcept = default;
Json& Json::operator=(const Json&) = default;
Json& Json::operator=(Json&&) noexcept = default;
Json::~Json() = default;

Json::Json(Kind kind, uint64_t bits) : kind_(kind), bits_(bits) {}
Json::Json(double number)
    : Json(Kind::kDouble, std::bit_cast<uint64_t>(number)) {}
Json::Json(std::string text) : kind_(Kind::kString), text_(std::move(text)) {}
Json::Json(std::string_view text) : Json(std::string(text)) {}
Json::Json(const char* text) : Json(std::string(text)) {}
Json::Json(std::initializer_list<Field> fields) : kind_(Kind::kObject) {
  for (const Field& field : fields) Set(field.key, std::move(field.value));
}

Json Json::Array() { return {Kind::kArray, 0}; }

std::optional<Json> Json::Parse(std::string_view text) {
  std::istringstream in{std::string(text)};
  std::optional<Json> json = ParseNext(in);
  return (in >> std::ws).eof() ? std::move(json) : std::nullopt;
}

std::optional<Json> Json::ParseNext(std::istream& in) {
  JsonLibrary::Value value;
  try {
    in >> value;
  } catch (const JsonLibrary::Value::exception&) {
    return std::nullopt;
  }
  return JsonLibrary::Import(value);
}

int64_t Json::integer() const {
  return is_integer() ? static_cast<int64_t>(bits_) : 0;
}

double Json::number() const {
  if (kind_ == Kind::kDouble) return std::bit_cast<double>(bits_);
  return kind_ == Kind::kUnsigned ? static_cast<double>(bits_)
                                  : static_cast<double>(integer());
}

std::span<const Json> Json::elements() const {
  return is_array() ? values_ : std::span<const Json>();
}

bool Json::Has(std::string_view key) const {
  return std::ranges::find(keys_, key) != keys_.end();
}

const Json& Json::Get(std::string_view key) const {
  static const Json null;
  const auto at = std::ranges::find(keys_, key);
  return at == keys_.end() ? null : values_[at - keys_.begin()];
}

Json& Json::Set(std::string_view key, Json value) {
  assert(is_null() || is_object());
  kind_ = Kind::kObject;
  const auto at = std::ranges::find(keys_, key);
  if (at != keys_.end()) return values_[at - keys_.begin()] = std::move(value);
  keys_.emplace_back(key);
  return values_.emplace_back(std::move(value));
}

Json& Json::Append(Json element) {
  assert(is_null() || is_array());
  kind_ = Kind::kArray;
  return values_.emplace_back(std::move(element));
}

void Json::Update(Json object) {
  for (size_t i = 0; i < object.keys_.size(); ++i)
    Set(object.keys_[i], std::move(object.values_[i]));
}

void Json::Erase(std::string_view key) {
  const auto at = std::ranges::find(keys_, key);
  if (at == keys_.end()) return;
  values_.erase(values_.begin() + (at - keys_.begin()));
  keys_.erase(at);
}

std::string Json::Dump(bool ascii) const {
  return JsonLibrary::Dump(*this, /*indent=*/2, ascii);
}

std::string Json::DumpOnOneLine() const {
  return JsonLibrary::Dump(*this, /*indent=*/-1, /*ascii=*/true);
}

bool Json::operator==(const Json& other) const {
  return JsonLibrary::Export(*this) == JsonLibrary::Export(other);
}

}  // namespace slimprof::internal::cli
