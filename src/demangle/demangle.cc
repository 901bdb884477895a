#include "demangle/demangle.h"

// Without this, libiberty declares basename() unlike the C library.
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "demangle/bounded_text.h"
#include "names/name_table.h"

namespace slimprof {
namespace internal {
namespace {

// Fewer references cannot multiply the work enough to be worth a timer.
constexpr ptrdiff_t kManyReferences = 20;

bool HasManyReferences(const std::string& mangled) {
  return std::ranges::count(mangled, 'S') + std::ranges::count(mangled, 'T') >=
         kManyReferences;
}

// Takes parameters and template arguments out of the tree of a C++ name. Most
// of a name lies in them, so this is much faster than cutting its text.
class Pruner {
 public:
  // Whether something is left that may be costly to print.
  bool left_types() const { return left_types_; }

  void Prune(demangle_component*& node) {
    if (node == nullptr || --steps_left_ < 0) {
      left_types_ = true;
      return;
    }
    auto& [left, right] = node->u.s_binary;
    switch (node->type) {
      case DEMANGLE_COMPONENT_TEMPLATE:
      case DEMANGLE_COMPONENT_TYPED_NAME:
      case DEMANGLE_COMPONENT_TAGGED_NAME:
      case DEMANGLE_COMPONENT_CONST_THIS:
      case DEMANGLE_COMPONENT_VOLATILE_THIS:
      case DEMANGLE_COMPONENT_RESTRICT_THIS:
      case DEMANGLE_COMPONENT_REFERENCE_THIS:
      case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        node = left;
        return Prune(node);
      case DEMANGLE_COMPONENT_QUAL_NAME:
      case DEMANGLE_COMPONENT_LOCAL_NAME:
        Prune(right);
        return Prune(left);
      case DEMANGLE_COMPONENT_THUNK:
      case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
      case DEMANGLE_COMPONENT_COVARIANT_THUNK:
      case DEMANGLE_COMPONENT_TLS_INIT:
      case DEMANGLE_COMPONENT_TLS_WRAPPER:
      case DEMANGLE_COMPONENT_VTABLE:
      case DEMANGLE_COMPONENT_CONVERSION:
      case DEMANGLE_COMPONENT_POINTER:
      case DEMANGLE_COMPONENT_REFERENCE:
      case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
      case DEMANGLE_COMPONENT_CONST:
        return Prune(left);
      case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return Prune(node->u.s_unary_num.sub);
      case DEMANGLE_COMPONENT_LAMBDA:
        node->u.s_unary_num.sub = &nothing_;
        return;
      case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
        node = &parameter_;
        return;
      case DEMANGLE_COMPONENT_SUB_STD:
        node->u.s_string.len =
            static_cast<int>(std::strcspn(node->u.s_string.string, "<"));
        return;
      case DEMANGLE_COMPONENT_NAME:
      case DEMANGLE_COMPONENT_CTOR:
      case DEMANGLE_COMPONENT_DTOR:
      case DEMANGLE_COMPONENT_OPERATOR:
      case DEMANGLE_COMPONENT_UNNAMED_TYPE:
      case DEMANGLE_COMPONENT_BUILTIN_TYPE:
        return;
      default:
        left_types_ = true;
    }
  }

 private:
  static demangle_component Word(const char* text) {
    demangle_component word = {};
    word.type = DEMANGLE_COMPONENT_NAME;
    word.u.s_name = {text, static_cast<int>(std::strlen(text))};
    return word;
  }

  demangle_component nothing_ = Word("");
  demangle_component parameter_ = Word("T");
  int steps_left_ = 1000;  // Branches may share nodes.
  bool left_types_ = false;
};

std::optional<std::string> ShortCpp(const std::string& mangled) {
  // The parser calls itself for as little as one byte.
  constexpr size_t kMaxParsedBytes = 16384;
  if (mangled.size() > kMaxParsedBytes) return std::nullopt;
  void* memory = nullptr;
  demangle_component* tree = nullptr;
  // In a conversion operator, "cv", the parser reads the arguments of a
  // template parameter, "T_I", twice. They may nest.
  BoundedText(mangled.find("_I", mangled.find("cv")) != std::string::npos, [&] {
    tree = cplus_demangle_v3_components(mangled.c_str(), 0, &memory);
    return true;
  });
  const std::unique_ptr<void, void (*)(void*)> owner(memory, std::free);
  if (tree == nullptr) return std::nullopt;
  Pruner pruner;
  pruner.Prune(tree);
  return BoundedText(pruner.left_types(), [&] {
    return cplus_demangle_print_callback(0, tree, AppendBounded, nullptr) != 0;
  });
}

// Libiberty cannot read the template arguments of some names that clang 18 and
// later make. What comes before them is a name too.
std::optional<std::string> StartOfCpp(std::string_view mangled) {
  constexpr int kMostTries = 64;
  // A local name begins with that of its function.
  const std::string name =
      Cat("_Z", mangled.substr(std::min(mangled.find_first_not_of('Z', 2),
                                        mangled.size())));
  std::optional<std::string> longest;
  size_t at = 0;
  for (int i = 0;
       i < kMostTries && (at = name.find('I', at + 1)) != std::string::npos;
       ++i) {
    if (const auto text = ShortCpp(name.substr(0, at) + "E"))
      longest = Cat(*text, kUnreadArguments);
  }
  return longest;
}

// The brackets of `<T as Trait>::f` stay, but not those of `<T>::f`.
std::string WithoutGenerics(std::string_view rust) {
  std::string text;
  int depth = 0;
  for (size_t i = 0; i < rust.size(); ++i) {
    if (depth > 0) {
      if (rust[i] == '<') ++depth;
      if (rust[i] == '>' && rust[i - 1] != '-') --depth;
    } else if (rust[i] == '<' && !text.empty() &&
               (absl::ascii_isalnum(text.back()) || text.back() == '_' ||
                (text.ends_with("::") &&
                 !rust.substr(i).starts_with("<impl ")))) {
      if (text.ends_with("::")) text.resize(text.size() - 2);
      depth = 1;
    } else {
      text += rust[i];
    }
  }
  const size_t end = text.find_first_of("<> ", 1);
  if (text.starts_with('<') && end != std::string::npos && text[end] == '>')
    text.erase(end, 1).erase(0, 1);
  return text;
}

// Where the hash of Rust's older mangling begins, or else 0.
size_t RustHashAt(std::string_view name) {
  constexpr size_t kHashBytes = 19;
  if (!name.starts_with("_ZN")) return 0;
  // The name ends in "E", which any suffix follows.
  for (size_t end = name.find('.');; end = name.find('.', end + 1)) {
    const size_t last = std::min(end, name.size()) - 1;
    if (last > kHashBytes && name[last] == 'E' &&
        name.substr(last - kHashBytes).starts_with("17h"))
      return last - kHashBytes;
    if (end == std::string_view::npos) return 0;
  }
}

// Libiberty leaves the older mangling's escapes of letters beyond ASCII.
void DecodeLetters(std::string& rust) {
  constexpr size_t kDigits = 8;
  for (size_t at = 0; (at = rust.find("$u", at)) != std::string::npos; ++at) {
    const size_t size = rust.find('$', at + 2) - (at + 2);
    std::string letter;
    if (size <= kDigits &&
        absl::CUnescape(Cat("\\U", std::string(kDigits - size, '0'),
                            rust.substr(at + 2, size)),
                        &letter))
      rust.replace(at, size + 3, letter);
  }
}

std::optional<std::string> DemangleStem(const std::string& stem, bool shorten) {
  if (IsRustName(stem)) {
    // Only the newer mangling refers back.
    std::optional<std::string> text = BoundedText(stem[1] == 'R', [&] {
      return rust_demangle_callback(stem.c_str(), 0, AppendBounded, nullptr) !=
             0;
    });
    if (text) DecodeLetters(*text);
    if (text) return shorten ? WithoutGenerics(*text) : text;
  }
  if (!stem.starts_with("_Z")) return std::nullopt;
  if (shorten) {
    std::optional<std::string> text = ShortCpp(stem);
    if (!text) text = StartOfCpp(stem);
    if (text) absl::StrReplaceAll({{"(anonymous namespace)::", ""}}, &*text);
    return text;
  }
  return BoundedText(HasManyReferences(stem), [&] {
    return cplus_demangle_v3_callback(stem.c_str(), DMGL_PARAMS, AppendBounded,
                                      nullptr) != 0;
  });
}

std::string DemangleFunction(std::string_view name, bool shorten) {
  const size_t start = name.size() - WithoutFile(name).size();
  std::string_view file = name.substr(0, start);
  if (shorten) file.remove_prefix(file.rfind('/') + 1);
  const NameParts parts(name.substr(start));
  const std::string suffix =
      shorten ? Cat(parts.clone.substr(0, parts.clone.find(".llvm.")))
              : Cat(parts.unique, parts.clone);
  const std::optional<std::string> text =
      DemangleStem(std::string(parts.stem), shorten);
  if (!text) return Cat(file, parts.stem, suffix);
  return suffix.empty() ? Cat(file, *text)
                        : Cat(file, *text, " [", suffix, "]");
}

std::string DemangleContext(std::string_view context, bool shorten) {
  std::string text;
  for (size_t end = 0;
       (end = context.find(kFrameSeparator)) != std::string_view::npos;
       context.remove_prefix(end + kFrameSeparator.size())) {
    const size_t location = std::min(context.rfind(':', end), end);
    text += DemangleFunction(context.substr(0, location), shorten);
    text += context.substr(location, end + kFrameSeparator.size() - location);
  }
  return text + DemangleFunction(context, shorten);
}

}  // namespace

NameParts::NameParts(std::string_view name) {
  // Rust's older mangling has dots of its own, and so has LLVM's for outlined
  // code, at the start.
  stem = name.substr(0, name.find('.', std::max<size_t>(RustHashAt(name), 1)));
  clone = name.substr(stem.size());
  if (clone.starts_with(kUniqueSuffix))
    unique = clone.substr(0, clone.find('.', kUniqueSuffix.size()));
  clone.remove_prefix(unique.size());
  original = name.substr(0, stem.size() + unique.size());
}

std::string_view WithoutFile(std::string_view name) {
  // Few names have one, and a search for one byte is far the fastest.
  for (const char end : {';', ':'}) {
    for (size_t at = 0; (at = name.find(end)) != std::string_view::npos;)
      name.remove_prefix(at + 1);
  }
  return name;
}

bool IsRustName(std::string_view name) {
  name = WithoutFile(name);
  return name.starts_with("_R") || RustHashAt(name) != 0;
}

std::string_view LastFrame(std::string_view name) {
  const size_t at = name.rfind(kFrameSeparator);
  return at == std::string_view::npos
             ? name
             : name.substr(at + kFrameSeparator.size());
}

}  // namespace internal

std::string Demangle(std::string_view name) {
  return internal::DemangleContext(name, /*shorten=*/false);
}

std::string ShortName(std::string_view name) {
  return internal::DemangleContext(name, /*shorten=*/true);
}

}  // namespace slimprof
