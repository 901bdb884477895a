#ifndef SLIMPROF_CLI_FRAMEWORK_JSON_LAYOUT_H_
#define SLIMPROF_CLI_FRAMEWORK_JSON_LAYOUT_H_

#include <cstddef>
#include <string_view>
#include <utility>

namespace slimprof::internal::cli {

// Writes the brackets, commas and indentation of JSON as it goes, so that no
// document need be in memory. `Out` has a type Indent, and Put() for those, for
// characters and for text.
template <typename Out, bool kOneLine = false>
class JsonLayout {
 public:
  // `depth` brackets are open already.
  explicit JsonLayout(Out& out, size_t depth = 0) : out_(out), depth_(depth) {}

  void Open(char bracket) {
    out_.Put(bracket);
    ++depth_;
    empty_ = true;
  }
  // Comes before each element of an array.
  void Next() {
    if (!std::exchange(empty_, false)) out_.Put(',');
    Break();
  }
  // Comes before each value of an object. `key` is escaped already.
  void Key(std::string_view key) {
    Next();
    out_.Put('"', key, kOneLine ? "\":" : "\": ");
  }
  void Close(char bracket) {
    --depth_;
    if (!std::exchange(empty_, false)) Break();
    out_.Put(bracket);
  }

 private:
  void Break() {
    if constexpr (!kOneLine) out_.Put('\n', typename Out::Indent{2 * depth_});
  }

  Out& out_;
  size_t depth_;
  bool empty_ = true;  // Whether the innermost open bracket holds nothing.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_JSON_LAYOUT_H_
