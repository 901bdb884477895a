#include "support/gcov_file.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace slimprof::test {
namespace {

constexpr uint32_t kNoFile = 0xffffffff;

template <typename T>
std::string Bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}
std::string U32(size_t value) { return Bytes(static_cast<uint32_t>(value)); }
std::string U64(uint64_t value) { return Bytes(value); }

size_t IndexIn(std::vector<std::string>& table, const std::string& text) {
  const size_t index = std::ranges::find(table, text) - table.begin();
  if (index == table.size()) table.push_back(text);
  return index;
}

std::string String(std::string text, uint32_t version) {
  text.resize(version == 1 ? ((text.size() / 4) + 1) * 4 : text.size() + 1);
  return U32(version == 1 ? text.size() / 4 : text.size()) + text;
}

std::string NameSection(const std::vector<std::string>& names,
                        uint32_t version) {
  std::vector<std::string> files;
  std::string entries = U32(names.size());
  for (const std::string& name : names) {
    const size_t at = name.find('@');
    entries += String(name.substr(0, at), version);
    if (version != 3) continue;
    entries +=
        U32(at == std::string::npos ? kNoFile
                                    : IndexIn(files, name.substr(at + 1)));
  }
  std::string out = U32(0xaa000000) + U32(0);
  if (version == 3) out += U32(files.size());
  for (const std::string& file : files) out += String(file, version);
  return out + entries;
}

class Lister {
 public:
  explicit Lister(std::string_view bytes) : rest_(bytes) {}

  std::string List() {
    Take(4);
    if (Next() != 3) throw std::runtime_error("not gcov version 3");
    Take(8 + (5 * sizeof(uint64_t)));
    Take((20 * Next<uint64_t>()) + 8);
    std::vector<std::string> files(Next());
    for (std::string& file : files) file = NextString();
    names_.resize(Next());
    for (std::string& name : names_) {
      name = NextString();
      if (const uint32_t file = Next(); file != kNoFile)
        name += "@" + files.at(file);
    }
    Take(8);
    for (uint32_t left = Next(); left > 0; --left) {
      const auto head = Next<uint64_t>();
      const auto time = Next<uint64_t>();
      absl::StrAppend(&out_, names_.at(Next()), " head=", head, " time=", time);
      ListBody();
      out_ += "\n";
    }
    return out_;
  }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = rest_.substr(size);  // Throws past the end.
    return taken;
  }
  template <typename T = uint32_t>
  T Next() {
    T value = 0;
    std::memcpy(&value, Take(sizeof(value)).data(), sizeof(value));
    return value;
  }
  std::string NextString() {
    const std::string_view bytes = Take(Next());
    return std::string(bytes.substr(0, bytes.size() - 1));
  }

  void ListBody() {
    uint32_t records = Next();
    uint32_t inlinees = Next();
    for (; records > 0; --records) {
      const uint32_t line = Next() >> 16U;
      uint32_t targets = Next();
      absl::StrAppend(&out_, " ", line, ":", Next<uint64_t>());
      for (; targets > 0; --targets) {
        Next();
        const std::string& name = names_.at(Next<uint64_t>());
        absl::StrAppend(&out_, " ", name, "=", Next<uint64_t>());
      }
    }
    for (; inlinees > 0; --inlinees) {
      const uint32_t line = Next() >> 16U;
      absl::StrAppend(&out_, " ", line, ":{", names_.at(Next()));
      ListBody();
      out_ += "}";
    }
  }

  std::string_view rest_;
  std::vector<std::string> names_;
  std::string out_;
};

}  // namespace

std::string MakeGcov(const std::vector<GcovFunction>& functions,
                     const GcovLayout& layout) {
  std::vector<std::string> names = {""};
  std::string body = U32(0xac000000) + U32(0) + U32(functions.size());
  for (const GcovFunction& function : functions) {
    body += U64(function.head);
    if (layout.timestamps) body += U64(function.timestamp);
    absl::StrAppend(&body, U32(IndexIn(names, function.name)), U32(1),
                    U32(function.inlinees.size()), U32(0x10000),
                    U32(function.targets.size()), U64(function.count));
    for (const auto& [name, count] : function.targets)
      absl::StrAppend(&body, U32(7), U64(IndexIn(names, name)), U64(count));
    for (const auto& [name, count] : function.inlinees) {
      absl::StrAppend(&body, U32(0x20000), U32(IndexIn(names, name)), U32(1),
                      U32(0), U32(0x10000), U32(0), U64(count));
    }
  }
  const std::string empty_summary = U32(0xa8000000) + std::string(48, '\0');
  return absl::StrCat("adcg", U32(layout.version_word), U32(0),
                      layout.version == 3 ? empty_summary : "",
                      NameSection(names, layout.version), body, U32(0xae000000),
                      U32(0), U32(0), U32(0xaf000000),
                      layout.short_working_set
                          ? U32(4) + U32(0)
                          : U32(384) + std::string(1536, '\0'));
}

std::string ListGcov3(std::string_view bytes) { return Lister(bytes).List(); }

}  // namespace slimprof::test
