// A JSON value. It keeps out the JSON library, whose header takes seconds to
// compile.
#ifndef SLIMPROF_CLI_FRAMEWORK_JSON_H_
#define SLIMPROF_CLI_FRAMEWORK_JSON_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slimprof::internal::cli {

class Printer;

// An object keeps its keys in the order in which they were added.
class Json {
 public:
  struct Field;

  // The constructors are implicit, so that an object reads as {{"key", value}}.
  // NOLINTBEGIN(google-explicit-constructor)
  Json();  // null
  Json(std::initializer_list<Field> fields);
  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  Json(double number);
  template <std::integral Integer>
  Json(Integer number)
      : Json(std::same_as<Integer, bool>     ? Kind::kBool
             : std::signed_integral<Integer> ? Kind::kSigned
                                             : Kind::kUnsigned,
             static_cast<uint64_t>(number)) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // NOLINTEND(google-explicit-constructor)
  Json(const Json&);
  Json(Json&&) noexcept;
  Json& operator=(const Json&);
  Json& operator=(Json&&) noexcept;
  ~Json();

  static Json Array();
  template <typename Range>
  static Json Array(const Range& elements) {
    Json array = Array();
    for (const auto& element : elements) array.Append(element);
    return array;
  }

  // An array that can only be printed. Its elements are made then, one at a
  // time, so what `element` refers to must last until then.
  static Json Streamed(size_t size, std::function<Json(size_t)> element);

  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_integer() const {
    return kind_ == Kind::kSigned || kind_ == Kind::kUnsigned;
  }
  bool is_array() const { return kind_ == Kind::kArray; }
  bool is_object() const { return kind_ == Kind::kObject; }

  // Each accessor gives zero or nothing for a value of another kind.
  int64_t integer() const;
  double number() const;
  const std::string& text() const { return text_; }
  std::span<const Json> elements() const;

  bool Has(std::string_view key) const;
  // Null if there is no such key.
  const Json& Get(std::string_view key) const;

  // Set() and Append() turn null into an object or an array. The reference
  // that they return lasts until this value next changes.
  Json& Set(std::string_view key, Json value);
  Json& Append(Json element);
  // Sets each key of `object`.
  void Update(Json object);
  void Erase(std::string_view key);

  // Bytes that are not UTF-8 become U+FFFD. Pure ASCII is safe on any terminal.
  std::string Dump(bool ascii = true) const;
  std::string DumpOnOneLine() const;
  // Dump() and the end of a line, without holding the text.
  void Print(Printer& printer) const;

  // Numbers are equal by value, however they are written.
  bool operator==(const Json& other) const;

 private:
  enum class Kind : uint8_t {
    kNull,
    kBool,
    kSigned,
    kUnsigned,
    kDouble,
    kString,
    kArray,
    kStreamed,
    kObject
  };

  Json(Kind kind, uint64_t bits);

  template <typename Layout, typename Text>
  void Write(bool ascii, Layout& layout, Text& out) const;

  Kind kind_ = Kind::kNull;
  uint64_t bits_ = 0;  // A bool, a number, or the size of a streamed array.
  std::string text_;
  std::vector<Json> values_;
  std::vector<std::string> keys_;  // Of an object, one for each value.
  std::shared_ptr<const std::function<Json(size_t)>> element_;
};

struct Json::Field {
  std::string_view key;
  mutable Json value;  // Mutable, to be moved out of an initializer list.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_JSON_H_
