// Names of functions and vtables. A name is a string or only a GUID; a string
// and its GUID are the same name.
#ifndef SLIMPROF_NAME_H_
#define SLIMPROF_NAME_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "slimprof/common.h"

namespace slimprof {

namespace internal {
class NameTable;
enum class NameId : uint32_t {};
}  // namespace internal

// The first 8 bytes of a name's MD5 digest, read as a little-endian integer.
enum class Guid : uint64_t {};

Guid GuidOf(std::string_view name);

// A name that the caller supplies. Like std::string_view, it owns no text.
class NameRef {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a parameter type.
  NameRef(std::string_view text)
      : text_(text.data() == nullptr ? "" : text.data()),
        size_or_guid_(text.size()) {}
  NameRef(const std::string& text) : NameRef(std::string_view(text)) {}
  NameRef(const char* text) : NameRef(std::string_view(text)) {}
  NameRef(Guid guid) : size_or_guid_(static_cast<uint64_t>(guid)) {}
  // NOLINTEND(google-explicit-constructor)

  bool has_text() const { return text_ != nullptr; }
  // Empty for a GUID.
  std::string_view text() const {
    return {text_, static_cast<size_t>(has_text() ? size_or_guid_ : 0)};
  }
  Guid guid() const {
    return has_text() ? GuidOf(text()) : Guid{size_or_guid_};
  }

 private:
  // Two words, so that it is passed in registers.
  const char* text_ = nullptr;
  uint64_t size_or_guid_;
};

// A name that a profile holds, valid for as long as the profile. It offers no
// view of its text, because a backend may keep names compressed.
//
// Name order is that of the file formats: GUID-only names first, by value, then
// strings as unsigned bytes.
class Name {
 public:
  Name(const internal::NameTable* table, internal::NameId id)
      : table_(table), id_(id) {}
  // For the library's own use.
  internal::NameId id() const { return id_; }

  bool has_text() const;
  Guid guid() const;

  // The text, or the GUID in decimal if there is none.
  void AppendTo(std::string& out) const;
  std::string ToString() const;

  // The name in a form that any profile can look up or store. The result may
  // point into `scratch`.
  NameRef Ref(std::string& scratch) const;

  bool operator==(NameRef other) const;
  // These also compare names of different profiles.
  bool operator==(const Name& other) const;
  bool operator<(const Name& other) const;
  SLIMPROF_DERIVE_NOT_EQUAL(Name, Name)
  SLIMPROF_DERIVE_NOT_EQUAL(Name, NameRef)

 private:
  const internal::NameTable* table_;
  internal::NameId id_;
};

}  // namespace slimprof

#endif  // SLIMPROF_NAME_H_
