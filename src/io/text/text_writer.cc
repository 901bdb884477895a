#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "base/parallel.h"
#include "io/readers.h"
#include "io/text/grammar.h"
#include "io/text/text_buffer.h"
#include "io/write_job.h"
#include "names/spellings.h"

namespace slimprof::internal {
namespace {

using Indent = TextBuffer::Indent;
using Counts = std::span<const NamedCount>;

absl::Status CheckNames(const Spellings& names,
                        const std::vector<uint8_t>& roles, int threads) {
  const Slices slices{roles.size(), 8192};
  const Work work{slices.size(), threads, /*bytes_each=*/512 << 10};
  return RunTasks(work, [&](size_t, size_t task) {
    for (auto [i, end] = slices[task]; i < end; ++i) {
      if (roles[i] == 0) continue;
      const NameRef name = names[ToNameId(i)];
      if (name.has_text() && !IsWritableAsText(name.text(), roles[i])) {
        return InvalidArgument(
            "text cannot hold the name ", Quote(name.text()),
            ", which would read back as something else; use a binary format");
      }
    }
    return absl::OkStatus();
  });
}

class FunctionPrinter {
 public:
  FunctionPrinter(const WriteJob& job, const Spellings& names,
                  const FunctionTree& tree, ByteBuffer& out)
      : job_(job), names_(names), tree_(tree), text_(out) {}

  void Print(FunctionKey key) {
    if (key.context == kNoContext) {
      text_.Put(names_[key.name]);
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
      text_.Put(names_[frame.name]);
      // LLVM leaves out the last location, and so confuses two contexts.
      if (!last || frame.location != LineLocation{})
        text_.Put(':', frame.location);
      text_.Put(last ? std::string_view("]") : kFrameSeparator);
    }
  }

  void PrintVtables(Counts counts, Indent indent) {
    if (counts.empty()) return;
    text_.Put(indent, counts[0].where, ": ", kVtablesKeyword);
    for (const NamedCount& vtable : counts)
      text_.Put(names_[vtable.name], ':', vtable.count, ' ');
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
        text_.Put(' ', names_[target.name], ':', target.count);
      }
      text_.Put('\n');
      if (!vtables.empty())
        PrintVtables(Take(vtables, record.where, later), indent);
    }
    for (const NamedCount& vtable : vtables) later.push_back(vtable);
    vtables = later;

    std::vector<NamedCount> last;

    for (const Node& inlinee : Inlinees(node)) {
      const NameRef name = names_[inlinee.name];
      if (job_.flags().context_sensitive) {
        text_.Put(indent, inlinee.call_site, ": [", name, "]:", inlinee.total,
                  '\n');
      } else {
        text_.Put(indent, inlinee.call_site, ": ", name, ':', inlinee.total,
                  '\n');
      }
      PrintBody(inlinee, Indent{indent.spaces + 1});
      const Node* next = &inlinee + inlinee.size;
      if (!vtables.empty() &&
          (next == &node + node.size || next->call_site != inlinee.call_site)) {
        PrintVtables(Take(vtables, inlinee.call_site, last), indent);
      }
    }
    for (const NamedCount& vtable : vtables) last.push_back(vtable);
    for (vtables = last; !vtables.empty();) {
      PrintVtables(TakeAt(vtables, vtables[0].where), indent);
    }

    if (job_.flags().probe_based || node.checksum != 0) {
      text_.Put(indent, "!CFGChecksum: ", node.checksum, '\n');
    }
    if (node.attributes != 0)
      text_.Put(indent, "!Attributes: ", uint64_t{node.attributes}, '\n');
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
  const Spellings& names_;
  const FunctionTree& tree_;
  TextBuffer text_;
};

}  // namespace

absl::Status WriteText(const WriteJob& job, Output& output) {
  Spellings names(job.names());
  RETURN_IF_ERROR(
      names.Fill([&](NameId name) { return job.roles[Index(name)] != 0; },
                 job.options.threads));
  RETURN_IF_ERROR(CheckNames(names, job.roles, job.options.threads));
  if (job.order.empty()) {
    Warn(job.options.warn,
         "the profile has no functions, so its text is empty and cannot be "
         "read back");
  }
  bool at_start = true;
  return job.Encode(
      job.order,
      [&](uint32_t function, FunctionTree& tree, Encoded& out) {
        tree.SortTargetsForOutput();
        FunctionPrinter(job, names, tree, out.bytes)
            .Print(job.source().key(function));
      },
      [&](const Encoded& batch) {
        // The first name may begin like a binary file.
        if (std::exchange(at_start, false) &&
            !StartsLikeText(batch.bytes.view()))
          RETURN_IF_ERROR(output.Append("\n"));
        return output.Append(batch.bytes.view());
      });
}

}  // namespace slimprof::internal
