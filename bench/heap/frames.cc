// From return addresses to the names of functions, and from those to a purpose.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "absl/debugging/symbolize.h"
#include "absl/strings/str_replace.h"
#include "heap/heap_profile.h"
#include "slimprof/demangle.h"

namespace slimprof::bench {
namespace {

struct Symbol {
  std::string name;
  std::string module;  // The file's name, without its folder.
};

// Without its return type, template arguments and parameters.
std::string Shorten(const std::string& demangled) {
  const std::string text =
      absl::StrReplaceAll(demangled, {{"(anonymous namespace)::", ""},
                                      {"operator()", "operator\1"},
                                      {"operator new", "operator_new"}});
  std::string name;
  int depth = 0;
  for (const char c : text) {
    if (c == '<' || c == '(') {
      ++depth;
    } else if ((c == '>' || c == ')') && depth > 0) {
      --depth;
    } else if (depth == 0) {
      name += c;
    }
  }
  name = absl::StrReplaceAll(name.substr(0, name.find(" [")),
                             {{" const", ""}, {"\1", "()"}});
  return name.substr(name.rfind(' ') + 1);
}

// LLVM's name for the container of which `mangled` is a member, or else "".
// Only its template arguments tell one std::map from another.
std::string LlvmContainerOf(const char* mangled) {
  static constexpr std::array<std::pair<const char*, const char*>, 7> kEntries =
      {{{"LineLocation const, SampleRecord>", "BodySampleMap"},
        {"LineLocation const, std::map<FunctionId, FunctionSamples,",
         "CallsiteSampleMap"},
        {"LineLocation const, std::map<FunctionId, unsigned long,",
         "CallsiteTypeMap"},
        {"FunctionId const, FunctionSamples>", "FunctionSamplesMap"},
        {"FunctionId const, unsigned long>, std::allocator", "CallTargetMap"},
        {"FunctionId const, unsigned long>", "TypeCountMap"},
        {"llvm::hash_code const, FunctionSamples>", "SampleProfileMap"}}};
  constexpr std::string_view kSpace = "llvm::sampleprof::";
  const std::string name =
      absl::StrReplaceAll(Demangle(mangled), {{kSpace.data(), ""}});
  const size_t first_entry = name.rfind('<', name.find(" const, ")) + 1;
  for (const auto& [entry, container] : kEntries) {
    if (std::string_view(name).substr(first_entry).starts_with(entry))
      return std::string(kSpace) + container;
  }
  return "";
}

std::string Nameless(const std::string& module) { return "[" + module + "]"; }

Symbol Symbolize(void* return_address) {
  const void* call = static_cast<char*>(return_address) - 1;
  Dl_info info = {};
  Symbol symbol;
  if (dladdr(call, &info) != 0 && info.dli_fname != nullptr)
    symbol.module = std::filesystem::path(info.dli_fname).filename();
  if (info.dli_sname != nullptr &&
      std::string_view(info.dli_sname).find("10sampleprof") !=
          std::string_view::npos &&
      Shorten(Demangle(info.dli_sname)).starts_with("std::")) {
    symbol.name = LlvmContainerOf(info.dli_sname);
    if (!symbol.name.empty()) return symbol;
  }
  std::array<char, 4096> name;
  // Abseil leaves a name mangled if it is too new for it.
  symbol.name =
      absl::Symbolize(call, name.data(), static_cast<int>(name.size()))
          ? Shorten(Demangle(name.data()))
          : Nameless(symbol.module);
  return symbol;
}

bool StartsWithAny(std::string_view text,
                   std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [text](std::string_view start) {
    return text.starts_with(start);
  });
}

bool IsAllocator(const Symbol& symbol) {
  return symbol.module.starts_with("libtcmalloc") ||
         symbol.name.starts_with("__wrap_m");
}

// It allocates for its caller, whatever the purpose.
bool IsPlumbing(const Symbol& symbol) {
  return StartsWithAny(symbol.module, {"libc.so", "libstdc++"}) ||
         StartsWithAny(symbol.name, {"std::", "__gnu_cxx::", "absl::",
                                     "slimprof::internal::ByteBuffer",
                                     "slimprof::internal::CatchOutOfMemory",
                                     "slimprof::internal::HeapBlock",
                                     "slimprof::internal::ReserveToFill"});
}

}  // namespace

std::vector<std::string> FramesOf(const std::vector<void*>& addresses) {
  static auto& known = *new absl::flat_hash_map<void*, Symbol>;
  std::vector<std::string> frames;
  bool past_hook = false;
  for (void* address : addresses) {
    const auto [entry, is_new] = known.try_emplace(address);
    if (is_new) entry->second = Symbolize(address);
    const Symbol& symbol = entry->second;
    past_hook = past_hook || IsAllocator(symbol);
    if (!past_hook || IsAllocator(symbol) || IsPlumbing(symbol)) continue;
    // A library's hidden functions count for the exported one that calls them.
    if (!frames.empty() && frames.back() == Nameless(symbol.module))
      frames.pop_back();
    // The benchmark's own frames are the same in every stack.
    const bool is_benchmark = symbol.name.starts_with("slimprof::bench::");
    const bool is_lambda = symbol.name.find("{lambda") != std::string::npos;
    if ((!(is_benchmark || is_lambda) || frames.empty()) &&
        std::ranges::count(frames, symbol.name) == 0)
      frames.push_back(symbol.name);
    if (is_benchmark) break;
  }
  if (frames.empty()) frames.emplace_back("[unknown]");
  return frames;
}

std::string_view PurposeOf(const std::vector<std::string>& frames) {
  static constexpr auto kPurposes =
      std::to_array<std::pair<const char*, const char*>>(
          {{"::NamePool::", "names"},
           {"::PackedNames::", "names"},
           {"::MergeNameTables", "names"},
           {"::NameMerger::", "names"},
           {"::StringTable::", "names"},
           {"::ContextTrie::", "contexts"},
           {"::ReadContextTable", "contexts"},
           {"MapStore::NewNode", "nodes"},
           {"::MakeFunction", "nodes"},
           {"::AddRecords", "records"},
           {"::AddCounts", "call targets"},
           {"::IndexInlinees", "call sites"},
           {"::InlineeGroup::", "callees"},
           {"::InlineeMap::", "callees"},
           {"::ResizeFunctions", "functions"},
           {"::IndexFunctions", "functions"},
           {"::NameIndex::", "index"},
           {"::BinarySource::ByKey", "index"},
           {"::BinarySource::Scan", "index"},
           {"::PackedFunctions::Resize", "index"},
           {"::FunctionsByKey", "index"},
           {"::NodePacker::", "nodes and records"},
           {"::PackAlone", "nodes and records"},
           // LLVM's. Its nodes lie in the maps of callees and of functions.
           {"sampleprof::BodySampleMap", "records"},
           {"sampleprof::CallTargetMap", "call targets"},
           {"sampleprof::CallsiteTypeMap", "call targets"},
           {"sampleprof::TypeCountMap", "call targets"},
           {"sampleprof::CallsiteSampleMap", "call sites"},
           {"sampleprof::FunctionSamplesMap", "callees"},
           {"sampleprof::SampleProfileMap", "functions"},
           {"Binary::readProfile", "nodes and records"},
           {"::readFuncProfile", "functions"},
           {"::readNameTable", "names"},
           {"::readProfileSymbolList", "names"},
           {"::readCSNameTableSec", "contexts"},
           {"::readFuncOffsetTable", "index"},
           {kMappedFrame, "mapped"}});
  for (const std::string& frame : frames) {
    for (const auto& [part, purpose] : kPurposes) {
      if (frame.find(part) != std::string::npos) return purpose;
    }
  }
  return "other";
}

}  // namespace slimprof::bench
