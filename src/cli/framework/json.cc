#include "cli/framework/json.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <istream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "cli/framework/json_layout.h"
#include "cli/framework/printer.h"

namespace slimprof::internal::cli {
namespace {

// Where JsonLayout writes. The text stays here unless there is a printer.
struct JsonText {
  struct Indent {
    size_t spaces;
  };

  void Put(const auto&... pieces) { (Append(pieces), ...); }
  void Append(char c) { text += c; }
  void Append(std::string_view piece) { text += piece; }
  void Append(Indent indent) { text.append(indent.spaces, ' '); }

  // Tells whether it is worth going on.
  bool PassOn() {
    if (printer == nullptr) return true;
    printer->Put(text);
    text.clear();
    return printer->status().ok();
  }

  Printer* printer = nullptr;
  std::string text = {};
};

}  // namespace

// The library parses, and spells strings and fractions. It never holds an array
// or an object: their destructors allocate, and so end the process when memory
// has run out.
struct JsonLibrary {
  using Value = nlohmann::json;
  using Kind = Json::Kind;

  // Receives what the parser finds, under the names that the library calls.
  // NOLINTBEGIN(readability-identifier-naming)
  struct Builder {
    bool null() { return Add({}); }
    bool boolean(bool value) { return Add(value); }
    bool number_integer(int64_t value) { return Add(value); }
    bool number_unsigned(uint64_t value) { return Add(value); }
    bool number_float(double value, const std::string& /*text*/) {
      return Add(value);
    }
    bool string(std::string& text) { return Add(text); }
    static bool binary(Value::binary_t& /*bytes*/) { return false; }
    bool start_object(size_t /*size*/) { return Open(Kind::kObject); }
    bool key(std::string& text) {
      open.back().second = text;
      return true;
    }
    bool end_object() { return Close(); }
    bool start_array(size_t /*size*/) { return Open(Kind::kArray); }
    bool end_array() { return Close(); }
    static bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                            const Value::exception& /*error*/) {
      return false;
    }
    // NOLINTEND(readability-identifier-naming)

    bool Open(Kind kind) {
      // Printing and destroying recurse, so deeper input is refused.
      constexpr size_t kMaxDepth = 100;
      open.emplace_back(Json(kind, 0), "");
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

  static std::string Quoted(const std::string& text, bool ascii) {
    // Most names need no escape, and a call of the library costs allocations.
    if (std::ranges::all_of(text, [](char c) {
          return c >= ' ' && c <= '~' && c != '"' && c != '\\';
        }))
      return Cat("\"", text, "\"");
    return Value(text).dump(-1, ' ', ascii, Value::error_handler_t::replace);
  }

  static void Write(const Json& json, bool ascii, auto& layout, JsonText& out) {
    switch (json.kind_) {
      case Kind::kNull:
        return out.Put("null");
      case Kind::kBool:
        return out.Put(json.bits_ != 0 ? "true" : "false");
      case Kind::kSigned:
        return out.Put(Cat(json.integer()));
      case Kind::kUnsigned:
        return out.Put(Cat(json.bits_));
      case Kind::kDouble:
        return out.Put(Value(json.number()).dump());
      case Kind::kString:
        return out.Put(Quoted(json.text_, ascii));
      case Kind::kArray:
      case Kind::kStreamed:
        layout.Open('[');
        for (const Json& element : json.values_) {
          layout.Next();
          Write(element, ascii, layout, out);
        }
        for (size_t i = 0; i < json.bits_ && out.PassOn(); ++i) {
          layout.Next();
          Write((*json.element_)(i), ascii, layout, out);
        }
        return layout.Close(']');
      case Kind::kObject:
        layout.Open('{');
        for (size_t i = 0; i < json.keys_.size(); ++i) {
          const std::string key = Quoted(json.keys_[i], ascii);
          layout.Key(std::string_view(key).substr(1, key.size() - 2));
          Write(json.values_[i], ascii, layout, out);
        }
        return layout.Close('}');
    }
  }

  template <bool kOneLine>
  static std::string Dump(const Json& json, bool ascii, JsonText out = {}) {
    JsonLayout<JsonText, kOneLine> layout(out);
    Write(json, ascii, layout, out);
    return std::move(out.text);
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

Json Json::Streamed(size_t size, std::function<Json(size_t)> element) {
  Json array(Kind::kStreamed, size);
  array.element_ =
      std::make_shared<std::function<Json(size_t)>>(std::move(element));
  return array;
}

std::optional<Json> Json::Parse(std::string_view text) {
  std::istringstream in{std::string(text)};
  std::optional<Json> json = ParseNext(in);
  return (in >> std::ws).eof() ? std::move(json) : std::nullopt;
}

std::optional<Json> Json::ParseNext(std::istream& in) {
  JsonLibrary::Builder builder;
  if (!JsonLibrary::Value::sax_parse(in, &builder,
                                     JsonLibrary::Value::input_format_t::json,
                                     /*strict=*/false))
    return std::nullopt;
  return std::move(builder.result);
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
  return JsonLibrary::Dump</*kOneLine=*/false>(*this, ascii);
}

std::string Json::DumpOnOneLine() const {
  return JsonLibrary::Dump</*kOneLine=*/true>(*this, /*ascii=*/true);
}

void Json::Print(Printer& out) const {
  out.Put(JsonLibrary::Dump</*kOneLine=*/false>(*this, /*ascii=*/true, {&out}),
          "\n");
}

bool Json::operator==(const Json& other) const {
  assert(kind_ != Kind::kStreamed);
  const auto is_number = [](const Json& json) {
    return json.is_integer() || json.kind_ == Kind::kDouble;
  };
  if (is_number(*this) && is_number(other))
    return number() == other.number() &&
           (!is_integer() || !other.is_integer() || bits_ == other.bits_);
  return kind_ == other.kind_ && bits_ == other.bits_ && text_ == other.text_ &&
         keys_ == other.keys_ && values_ == other.values_;
}

}  // namespace slimprof::internal::cli
