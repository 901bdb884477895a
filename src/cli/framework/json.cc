#include "cli/framework/json.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <nlohmann/json.hpp>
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

  // Hands the text to the printer, if any. False once that cannot write.
  bool PassOn() {
    if (printer == nullptr) return true;
    printer->Put(text);
    text.clear();
    return printer->status().ok();
  }

  Printer* printer = nullptr;
  std::string text = {};
};

// nlohmann::json spells only strings and fractions. Its arrays and objects
// allocate in their destructors, and so end the process when memory has run
// out.
std::string Quoted(const std::string& text, bool ascii) {
  // Most names need no escape, and a call of the library costs allocations.
  if (std::ranges::all_of(text, [](char c) {
        return c >= ' ' && c <= '~' && c != '"' && c != '\\';
      }))
    return Cat("\"", text, "\"");
  return nlohmann::json(text).dump(-1, ' ', ascii,
                                   nlohmann::json::error_handler_t::replace);
}

}  // namespace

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

template <typename Layout, typename Text>
void Json::Write(bool ascii, Layout& layout, Text& out) const {
  switch (kind_) {
    case Kind::kNull:
      return out.Put("null");
    case Kind::kBool:
      return out.Put(bits_ != 0 ? "true" : "false");
    case Kind::kSigned:
      return out.Put(Cat(integer()));
    case Kind::kUnsigned:
      return out.Put(Cat(bits_));
    case Kind::kDouble:
      return out.Put(nlohmann::json(number()).dump());
    case Kind::kString:
      return out.Put(Quoted(text_, ascii));
    case Kind::kArray:
    case Kind::kStreamed:
      layout.Open('[');
      for (const Json& element : values_) {
        layout.Next();
        element.Write(ascii, layout, out);
      }
      for (size_t i = 0; i < bits_ && out.PassOn(); ++i) {
        layout.Next();
        (*element_)(i).Write(ascii, layout, out);
      }
      return layout.Close(']');
    case Kind::kObject:
      layout.Open('{');
      for (size_t i = 0; i < keys_.size(); ++i) {
        const std::string key = Quoted(keys_[i], ascii);
        layout.Key(std::string_view(key).substr(1, key.size() - 2));
        values_[i].Write(ascii, layout, out);
      }
      return layout.Close('}');
  }
}

std::string Json::Dump(bool ascii) const {
  JsonText out;
  JsonLayout layout(out);
  Write(ascii, layout, out);
  return std::move(out.text);
}

std::string Json::DumpOnOneLine() const {
  JsonText out;
  JsonLayout<JsonText, /*kOneLine=*/true> layout(out);
  Write(/*ascii=*/true, layout, out);
  return std::move(out.text);
}

void Json::Print(Printer& printer) const {
  JsonText out{&printer};
  JsonLayout layout(out);
  Write(/*ascii=*/true, layout, out);
  printer.Put(out.text, "\n");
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
