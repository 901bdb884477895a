#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "io/text/grammar.h"
#include "io/text/text_buffer.h"
#include "io/write_job.h"

namespace slimprof::internal {
namespace {

using Indent = TextBuffer::Indent;
using Counts = std::span<const NamedCount>;

class FunctionPrinter {
 public:
  FunctionPrinter(const WriteJob& job, const FunctionTree& tree,
                  ByteBuffer& out)
      : job_(job), tree_(tree), text_(job.names(), out) {}

  void Print(FunctionKey key) {
    if (key.context == kNoContext) {
      text_.Put(key.name);
    } else {
      PrintContext(key.context);
    }
    text_.Put(':', tree_.root().total, ':', tree_.head, '\n');
    PrintBody(tree_.root(), Indent{1});
    if (job_.options.split_layout && tree_.nodes.size() == 1)
      text_.Put(" !Flat\n");
  }

 private:
  void PrintContext(ContextId context) {
    std::vector<ContextFrame> frames;
    job_.source().contexts()->GetFrames(context, frames);
    text_.Put('[');
    for (const ContextFrame& frame : frames) {
      const bool last = &frame == &frames.back();
      text_.Put(frame.name);
      // LLVM leaves out the last location, and so confuses two contexts.
      if (!last || frame.location != LineLocation{})
        text_.Put(':', frame.location);
      text_.Put(last ? "]" : kFrameSeparator);
    }
  }

  void PrintVtables(Counts counts, Indent indent) {
    if (counts.empty()) return;
    text_.Put(indent, counts[0].where, ": ", kVtablesKeyword);
    for (const NamedCount& vtable : counts)
      text_.Put(vtable.name, ':', vtable.count, ' ');
    text_.Put('\n');
  }

  // Vtable counts are printed once: after the record at their location, or else
  // after its inlinees, or else last.
  void PrintBody(const Node& node, Indent indent) {
    Counts targets = tree_.TargetsOf(node);
    Counts vtables = tree_.VtablesOf(node);
    std::vector<NamedCount> later;
    for (const Record& record : tree_.RecordsOf(node)) {
      text_.Put(indent, record.where, ": ", record.count);
      for (const NamedCount& target : TakeAt(targets, record.where)) {
        text_.Put(' ', target.name, ':', target.count);
      }
      text_.Put('\n');
      if (!vtables.empty())
        PrintVtables(Take(vtables, record.where, later), indent);
    }
    later.insert(later.end(), vtables.begin(), vtables.end());
    vtables = later;

    std::vector<NamedCount> last;
    const bool brackets = job_.flags().context_sensitive;
    for (const Node& inlinee : Inlinees(node)) {
      text_.Put(indent, inlinee.call_site, brackets ? ": [" : ": ",
                inlinee.name, brackets ? "]:" : ":", inlinee.total, '\n');
      PrintBody(inlinee, Indent{indent.spaces + 1});
      const Node* next = &inlinee + inlinee.size;
      if (!vtables.empty() &&
          (next == &node + node.size || next->call_site != inlinee.call_site)) {
        PrintVtables(Take(vtables, inlinee.call_site, last), indent);
      }
    }
    last.insert(last.end(), vtables.begin(), vtables.end());
    for (vtables = last; !vtables.empty();) {
      PrintVtables(TakeAt(vtables, vtables[0].where), indent);
    }

    if (job_.flags().probe_based || node.checksum != 0) {
      text_.Put(indent, "!CFGChecksum: ", node.checksum, '\n');
    }
    if (node.attributes != 0)
      text_.Put(indent, "!Attributes: ", node.attributes, '\n');
  }

  // As TakeAt(), after moving the entries before `where` to `passed`.
  static Counts Take(Counts& counts, LineLocation where,
                     std::vector<NamedCount>& passed) {
    for (; !counts.empty() && counts[0].where < where;
         counts = counts.subspan(1)) {
      passed.push_back(counts[0]);
    }
    return TakeAt(counts, where);
  }

  const WriteJob& job_;
  const FunctionTree& tree_;
  TextBuffer text_;
};

absl::Status CheckNames(const WriteJob& job) {
  NameReader reader(job.names());
  for (size_t i = 0; i < job.roles.size(); ++i) {
    if (job.roles[i] == 0) continue;
    const NameRef name = reader.Get(ToNameId(i));
    if (name.has_text() && !IsWritableAsText(name.text(), job.roles[i])) {
      return absl::InvalidArgumentError(absl::StrCat(
          "text cannot hold the name ", Quote(name.text()),
          ", which would read back as something else; use a binary format"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteText(const WriteJob& job, Output& output) {
  RETURN_IF_ERROR(CheckNames(job));
  if (job.order.empty()) {
    Warn(job.options.warn,
         "the profile has no functions, so its text is empty and cannot be "
         "read back");
  }
  return job.Encode(
      job.order,
      [&](uint32_t function, FunctionTree& tree, ByteBuffer& out) {
        tree.SortTargetsForOutput();
        FunctionPrinter(job, tree, out).Print(job.source().key(function));
      },
      [&](const ByteBuffer& bytes) { return output.Append(bytes.view()); });
}

}  // namespace slimprof::internal
