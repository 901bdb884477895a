#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "cli/framework/json.h"
#include "cli/framework/json_layout.h"
#include "cli/print/show.h"
#include "io/text/text_buffer.h"
#include "names/spellings.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::cli {
namespace {

using Counts = std::span<const NamedCount>;
using Indent = TextBuffer::Indent;

// What both layouts print from and to. The tree's targets are in output order.
struct Subject {
  uint64_t HeadOf(const Node& node) const {
    return &node == &tree.root() ? tree.head : 0;
  }

  const FunctionSource& source;
  FunctionKey key;
  const FunctionTree& tree;
  // Null if few names are printed, or they are escaped.
  const Spellings* spellings;
  bool escape_names;
  TextBuffer out;
};

class TextPrinter : Subject {
 public:
  explicit TextPrinter(const Subject& subject) : Subject(subject) {}

  void Print() {
    const std::string name = source.KeyToString(key);
    out.Put("Function: ", Shown(name), ": ");
    PrintNode(tree.root(), 0);
  }

 private:
  // The results of Shown() last until its next call.
  std::string_view Shown(std::string_view name) {
    return escape_names ? std::string_view(escaped_ = Visible(name)) : name;
  }
  [[gnu::always_inline]] NameRef Shown(NameId id) {
    return spellings != nullptr ? (*spellings)[id] : LookUp(id);
  }
  NameRef LookUp(NameId id) {
    const NameRef name = source.names().Get(id, scratch_);
    return name.has_text() ? NameRef(Shown(name.text())) : name;
  }

  void PrintVtables(const Node& node, LineLocation where, size_t indent) {
    const auto counts = std::ranges::equal_range(tree.VtablesOf(node), where,
                                                 {}, &NamedCount::where);
    if (counts.empty()) return;
    out.Put(Indent{indent}, where, ": vtables: ");
    for (const NamedCount& vtable : counts)
      out.Put(Shown(vtable.name), ':', vtable.count, ' ');
    out.Put('\n');
  }

  // Where there are vtable counts, but no record or inlinee to print them with.
  std::vector<LineLocation> LoneVtables(const Node& node) const {
    std::vector<LineLocation> lone;
    Inlinees::Iterator inlinee = Inlinees(node).begin();
    for (Counts rest = tree.VtablesOf(node); !rest.empty();) {
      const LineLocation where = TakeAt(rest, rest[0].where)[0].where;
      while (inlinee != Inlinees(node).end() && (*inlinee).call_site < where)
        ++inlinee;
      if ((inlinee == Inlinees(node).end() || (*inlinee).call_site != where) &&
          !std::ranges::binary_search(tree.RecordsOf(node), where, {},
                                      &Record::where)) {
        lone.push_back(where);
      }
    }
    return lone;
  }

  void PrintBody(const Node& node, size_t indent) {
    const bool has_vtables = !node.vtables.empty();
    const std::vector<LineLocation> lone_vtables =
        has_vtables ? LoneVtables(node) : std::vector<LineLocation>();
    if (node.records.empty() && lone_vtables.empty()) {
      return out.Put(Indent{indent},
                     "No samples collected in the function's body\n");
    }
    out.Put(Indent{indent}, "Samples collected in the function's body {\n");
    Counts targets = tree.TargetsOf(node);
    for (const auto& [where, samples] : tree.RecordsOf(node)) {
      const Counts calls = TakeAt(targets, where);
      out.Put(Indent{indent + 2}, where, ": ", samples);
      if (!calls.empty()) out.Put(", calls:");
      for (const NamedCount& call : calls)
        out.Put(' ', Shown(call.name), ':', call.count);
      out.Put('\n');
      if (has_vtables) PrintVtables(node, where, indent + 2);
    }
    for (const LineLocation where : lone_vtables)
      PrintVtables(node, where, indent + 2);
    out.Put(Indent{indent}, "}\n");
  }

  // Nodes are printed in the order in which they lie.
  void PrefetchNamesAfter(const Node& node) const {
    constexpr ptrdiff_t kAhead = 4;
    const ptrdiff_t left = &tree.nodes.back() - &node;
    if (spellings == nullptr) return;
    spellings->PrefetchPlace((&node)[std::min(left, 2 * kAhead)].name);
    spellings->PrefetchText((&node)[std::min(left, kAhead)].name);
  }

  void PrintNode(const Node& node, size_t indent) {
    PrefetchNamesAfter(node);
    if (node.checksum != 0) out.Put("CFG checksum ", node.checksum, '\n');
    out.Put(node.total, ", ", HeadOf(node), ", ", node.records.size(),
            " sampled lines\n");
    PrintBody(node, indent);
    if (node.size == 1)
      return out.Put(Indent{indent}, "No inlined callsites in this function\n");
    out.Put(Indent{indent}, "Samples collected in inlined callsites {\n");
    for (const Node& inlinee : Inlinees(node)) {
      out.Put(Indent{indent + 2}, inlinee.call_site,
              ": inlined callee: ", Shown(inlinee.name), ": ");
      PrintNode(inlinee, indent + 4);
      const Node* next = &inlinee + inlinee.size;
      if (!node.vtables.empty() &&
          (next == &node + node.size || next->call_site != inlinee.call_site))
        PrintVtables(node, inlinee.call_site, indent + 2);
    }
    out.Put(Indent{indent}, "}\n");
  }

  std::string scratch_;
  std::string escaped_;
};

// Streams LLVM's layout, since a document tree for each function would take
// most of the time.
class JsonPrinter : Subject {
 public:
  explicit JsonPrinter(const Subject& subject) : Subject(subject) {}

  void Print(const Node& node) {
    const bool top_level = &node == &tree.root();
    layout_.Open('{');
    String("name", source.names().ToString(node.name));
    if (top_level && source.contexts() != nullptr)
      String("context", source.KeyToString(key));
    Number("total", node.total);
    if (top_level) Number("head", tree.head);
    if (node.checksum != 0) Number("checksum", node.checksum);
    Counts targets = tree.TargetsOf(node);
    Array("body", !node.records.empty(), [&] {
      for (const auto& [where, samples] : tree.RecordsOf(node)) {
        OpenAt(where);
        Number("samples", samples);
        PrintCounts("calls", "function", TakeAt(targets, where));
        layout_.Close('}');
      }
    });
    Array("callsites", node.size > 1, [&] {
      for (const Node& inlinee : Inlinees(node)) {
        OpenAt(inlinee.call_site);
        Array("samples", true, [&] {
          layout_.Next();
          Print(inlinee);
        });
        layout_.Close('}');
      }
    });
    Array("vtables", !node.vtables.empty(), [&] {
      for (Counts rest = tree.VtablesOf(node); !rest.empty();) {
        OpenAt(rest[0].where);
        PrintCounts("types", "vtable", TakeAt(rest, rest[0].where));
        layout_.Close('}');
      }
    });
    layout_.Close('}');
  }

 private:
  template <typename PrintElements>
  void Array(const char* name, bool present, PrintElements print_elements) {
    if (!present) return;
    layout_.Key(name);
    layout_.Open('[');
    print_elements();
    layout_.Close(']');
  }
  // Opens an element that begins with a location.
  void OpenAt(LineLocation where) {
    layout_.Next();
    layout_.Open('{');
    Number("line", where.line);
    if (where.discriminator != 0) Number("discriminator", where.discriminator);
  }
  void PrintCounts(const char* name, const char* name_key, Counts counts) {
    Array(name, !counts.empty(), [&] {
      for (const NamedCount& entry : counts) {
        layout_.Next();
        layout_.Open('{');
        String(name_key, source.names().ToString(entry.name));
        Number("samples", entry.count);
        layout_.Close('}');
      }
    });
  }

  void String(const char* name, std::string text) {
    layout_.Key(name);
    out.Put(std::string_view(Json(std::move(text)).Dump(escape_names)));
  }
  void Number(const char* name, uint64_t number) {
    layout_.Key(name);
    out.Put(number);
  }

  JsonLayout<TextBuffer> layout_{out, /*depth=*/1};
};

}  // namespace

absl::Status PrintFunctions(Printer& out, const FunctionSource& source,
                            bool json, int threads) {
  // Ordering touches every page of a file, and validation releases them again.
  absl::StatusOr<std::vector<uint32_t>> ordered = OutputOrder(source);
  ASSIGN_OR_RETURN(std::vector<uint32_t> entries, ValidateAll(source, threads));
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, std::move(ordered));
  // Each frame of a context takes as much text as an entry does.
  for (size_t i = 0; source.contexts() != nullptr && i < entries.size(); ++i)
    entries[i] +=
        static_cast<uint32_t>(source.contexts()->Depth(source.key(i).context));
  std::optional<Spellings> spellings;
  if (!json && !out.escape_names() &&
      std::accumulate(entries.begin(), entries.end(), uint64_t{0}) >
          source.names().size()) {
    RETURN_IF_ERROR(spellings.emplace(source.names())
                        .Fill([](NameId) { return true; }, threads));
  }
  RETURN_IF_ERROR(EncodeInOrder(
      source, order, entries, {threads},
      [&](uint32_t function, FunctionTree& tree, Encoded& batch) {
        tree.SortTargetsForOutput();
        Subject subject{source,
                        source.key(function),
                        tree,
                        spellings ? &*spellings : nullptr,
                        out.escape_names(),
                        TextBuffer(batch.bytes)};
        if (!json) return TextPrinter(subject).Print();
        subject.out.Put(function == order.front() ? "[\n  " : ",\n  ");
        JsonPrinter(subject).Print(tree.root());
      },
      [&](const Encoded& batch) { return out.PutBlock(batch.bytes.view()); }));
  if (json) out.Put(order.empty() ? "[]\n" : "\n]\n");
  return absl::OkStatus();
}

}  // namespace slimprof::internal::cli
