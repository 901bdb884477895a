#include "cli/samples/function_printers.h"

#include <algorithm>
#include <map>
#include <vector>

#include "cli/framework/json.h"
#include "storage/tree/keys.h"

namespace slimprof::cli {
namespace {

using NamedCounts = std::vector<std::pair<Name, uint64_t>>;

// The lists of one node, in the order of output.
struct Lists {
  explicit Lists(FunctionSamples node) {
    node.ForEachRecord([&](LineLocation where, uint64_t count) {
      records.emplace_back(where, count);
    });
    node.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
      inlinees.emplace_back(where, inlinee);
    });
    node.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
      vtables[where].emplace_back(name, count);
    });
    node.ForEachCallTarget([&](LineLocation where, Name name, uint64_t count) {
      targets[where].emplace_back(name, count);
    });
    for (auto& [where, counts] : targets) {
      std::ranges::stable_sort(counts, std::greater(),
                               &NamedCounts::value_type::second);
    }
  }

  std::vector<std::pair<LineLocation, uint64_t>> records;
  std::vector<std::pair<LineLocation, FunctionSamples>> inlinees;
  std::map<LineLocation, NamedCounts> targets;
  std::map<LineLocation, NamedCounts> vtables;
};

void PutLocation(Printer& out, LineLocation where) {
  std::string text;
  internal::AppendLocation(where, text);
  out.Put(text);
}

void PrintVtables(Printer& out, const Lists& lists, LineLocation where,
                  size_t indent) {
  const auto counts = lists.vtables.find(where);
  if (counts == lists.vtables.end()) return;
  out.Indent(indent);
  PutLocation(out, where);
  out.Put(": vtables: ");
  for (const auto& [name, count] : counts->second)
    out.Put(out.Shown(name.ToString()), ":", count, " ");
  out.Put("\n");
}

void PrintBody(Printer& out, FunctionSamples node, const Lists& lists,
               size_t indent) {
  std::vector<LineLocation> lone_vtables;
  for (const auto& [where, counts] : lists.vtables) {
    if (!node.SamplesAt(where) && !node.HottestInlineeAt(where))
      lone_vtables.push_back(where);
  }
  out.Indent(indent);
  if (lists.records.empty() && lone_vtables.empty()) {
    out.Put("No samples collected in the function's body\n");
    return;
  }
  out.Put("Samples collected in the function's body {\n");
  for (const auto& [where, samples] : lists.records) {
    out.Indent(indent + 2);
    PutLocation(out, where);
    out.Put(": ", samples);
    if (const auto targets = lists.targets.find(where);
        targets != lists.targets.end()) {
      out.Put(", calls:");
      for (const auto& [name, count] : targets->second)
        out.Put(" ", out.Shown(name.ToString()), ":", count);
    }
    out.Put("\n");
    PrintVtables(out, lists, where, indent + 2);
  }
  for (const LineLocation where : lone_vtables)
    PrintVtables(out, lists, where, indent + 2);
  out.Indent(indent);
  out.Put("}\n");
}

void PrintNode(Printer& out, FunctionSamples node, size_t indent) {
  const Lists lists(node);
  if (node.checksum() != 0) out.Put("CFG checksum ", node.checksum(), "\n");
  out.Put(node.total(), ", ", node.head(), ", ", lists.records.size(),
          " sampled lines\n");
  PrintBody(out, node, lists, indent);
  out.Indent(indent);
  if (lists.inlinees.empty()) {
    out.Put("No inlined callsites in this function\n");
    return;
  }
  out.Put("Samples collected in inlined callsites {\n");
  for (size_t i = 0; i < lists.inlinees.size(); ++i) {
    const auto& [where, inlinee] = lists.inlinees[i];
    out.Indent(indent + 2);
    PutLocation(out, where);
    out.Put(": inlined callee: ", out.Shown(inlinee.name().ToString()), ": ");
    PrintNode(out, inlinee, indent + 4);
    if (i + 1 == lists.inlinees.size() ||
        lists.inlinees[i + 1].first != where) {
      PrintVtables(out, lists, where, indent + 2);
    }
  }
  out.Indent(indent);
  out.Put("}\n");
}

// Streams LLVM's layout, since a document tree for each function would take
// most of the time.
class JsonNodePrinter {
 public:
  explicit JsonNodePrinter(Printer& out) : out_(out) {}

  void Print(FunctionSamples node, bool top_level) {
    const Lists lists(node);
    Open("{");
    String("name", node.name().ToString());
    if (node.context()) String("context", node.context()->ToString());
    Number("total", node.total());
    if (top_level) Number("head", node.head());
    if (node.checksum() != 0) Number("checksum", node.checksum());
    Located("body", lists.records, [&](LineLocation where, uint64_t samples) {
      Number("samples", samples);
      const auto targets = lists.targets.find(where);
      if (targets != lists.targets.end())
        Counts("calls", "function", targets->second);
    });
    Located("callsites", lists.inlinees,
            [&](LineLocation, FunctionSamples inlinee) {
              Key("samples");
              Open("[");
              Next();
              Print(inlinee, false);
              Close("]");
            });
    Located("vtables", lists.vtables,
            [&](LineLocation, const NamedCounts& counts) {
              Counts("types", "vtable", counts);
            });
    Close("}");
  }

 private:
  // An array of objects that begin with a location, unless it would be empty.
  template <typename Entries, typename PrintRest>
  void Located(const char* key, const Entries& entries, PrintRest print_rest) {
    if (entries.empty()) return;
    Key(key);
    Open("[");
    for (const auto& [where, value] : entries) {
      Next();
      Open("{");
      Number("line", where.line);
      if (where.discriminator != 0)
        Number("discriminator", where.discriminator);
      print_rest(where, value);
      Close("}");
    }
    Close("]");
  }

  void Counts(const char* key, const char* name_key,
              const NamedCounts& counts) {
    Key(key);
    Open("[");
    for (const auto& [name, count] : counts) {
      Next();
      Open("{");
      String(name_key, name.ToString());
      Number("samples", count);
      Close("}");
    }
    Close("]");
  }

  void String(const char* key, std::string text) {
    Key(key);
    out_.Put(Dump(std::move(text), out_.escape_names()));
  }
  void Number(const char* key, uint64_t number) {
    Key(key);
    out_.Put(number);
  }
  void Key(const char* key) {
    Next();
    out_.Put("\"", key, "\": ");
  }
  void Next() {
    out_.Put(std::exchange(first_, false) ? "\n" : ",\n");
    out_.Indent(indent_);
  }
  void Open(const char* bracket) {
    out_.Put(bracket);
    indent_ += 2;
    first_ = true;
  }
  void Close(const char* bracket) {
    indent_ -= 2;
    out_.Put("\n");
    out_.Indent(indent_);
    out_.Put(bracket);
  }

  Printer& out_;
  size_t indent_ = 2;
  bool first_ = true;
};

}  // namespace

std::string KeyOf(FunctionSamples function) {
  const std::optional<Context> context = function.context();
  return context ? context->ToString() : function.name().ToString();
}

void PrintFunction(Printer& out, FunctionSamples function) {
  out.Put("Function: ", out.Shown(KeyOf(function)), ": ");
  PrintNode(out, function, 0);
}

void PrintFunctionJson(Printer& out, FunctionSamples function) {
  JsonNodePrinter(out).Print(function, true);
}

}  // namespace slimprof::cli
