#ifndef SLIMPROF_IO_TEXT_LINE_PARSER_H_
#define SLIMPROF_IO_TEXT_LINE_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/hash_table.h"
#include "file/input.h"
#include "io/text/counting_builder.h"
#include "names/name_pool.h"
#include "slimprof/read.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/packing_builder.h"
#include "storage/tree/tree_builder.h"

namespace slimprof::internal {

// "FILE:LINE: CAUSE", for a `line` that points into `input`. A tab, a carriage
// return or a NUL, which an editor does not show, is named as the cause first.
absl::Status TextError(const Input& input, std::string_view line,
                       std::string_view cause);

// Builds functions from lines of text. A file may be cut between functions and
// given to several parsers. All text points into the input. A call that returns
// false has left its reason in status().
class LineParser {
 public:
  // What the lines said about the whole profile.
  struct Findings {
    bool has_checksum = false;        // A top-level one that is not 0.
    uint32_t discriminator_bits = 0;  // Of all lines, or-ed together.
    bool preinlined = false;
    bool skipped_flat = false;
    // The header of the first function that has no checksum line.
    std::string_view unprobed_header;
    std::vector<std::string> warnings;
    // The counts of the functions that were not needed and are left out.
    std::optional<SummaryBuilder> left_out;
    // Whether a function repeats, in which case `left_out` has not added it up.
    bool repeats = false;
  };

  // The oldest files do not indent, and have only records.
  struct Dialect {
    bool contexts = false;
    bool unindented = false;
    // Whether to keep only ReadOptions::needed_functions. It needs the whole
    // file.
    bool selective = false;
  };
  struct Header {
    std::string_view line;  // Without trailing blanks.
    std::string_view key = line;
    uint64_t total = 0;
    uint64_t head = 0;
  };

  LineParser(const Input& input, const ReadOptions& options, Dialect dialect);

  // Adds the function whose first line is `header`, "NAME:TOTAL:HEAD", and
  // takes its body off the front of `text`, up to the next header.
  bool AddFunction(std::string_view header, std::string_view& text);
  bool AddFunction(const Header& header, std::string_view& text);

  const absl::Status& status() const { return status_; }
  const std::shared_ptr<TreeList>& functions() const { return list_; }
  const Findings& findings() const { return findings_; }

 private:
  std::string_view Line() const;
  bool Fail(std::string_view cause);
  bool Expected(std::string_view form);
  bool Check(const absl::Status& status);
  bool Intern(std::string_view text, NameId& name);
  bool InternUncached(std::string_view text, NameId& name);
  bool CheckLine(LineLocation where);
  bool ParseContext(std::string_view text, NameId& function);
  bool AddAsTree(const Header& header, NameId name, std::string_view& text);
  // Tells whether it could. If not, `text` is as it was.
  bool LeaveOut(const Header& header, NameId name, std::string_view& text);
  void NoteProbes();

  // A sink is a PackingBuilder, a CountingBuilder or a TreeBuilder, with the
  // root open.
  bool ParseBody(std::string_view& text, auto& sink);
  bool ParseEntry(std::string_view& text, size_t depth, auto& sink);
  bool ParseInlinee(LineLocation where, std::string_view text, size_t slack,
                    auto& sink);
  bool ParseCounts(LineLocation where, std::string_view text,
                   std::string_view form, auto& sink, auto add);
  bool ParseMetadata(std::string_view text, size_t depth, auto& sink);

  struct KnownName {
    const char* text = nullptr;  // In the pool.
    uint32_t size = 0;
    NameId id = kNoName;
  };

  const Input& input_;
  bool unindented_;
  bool skip_flat_;
  uint32_t discriminator_mask_;
  std::shared_ptr<NamePool> names_;
  std::vector<KnownName> known_;  // Spares most names a full hash.
  std::shared_ptr<ContextTrie> contexts_;
  std::shared_ptr<TreeList> list_;
  HashSet<std::string_view> needed_;
  std::vector<bool> has_header_;  // By name, if the parser is selective.
  PackingBuilder packing_;
  CountingBuilder counting_;
  TreeBuilder builder_;
  FunctionTree tree_;
  Findings findings_;
  absl::Status status_;

  const char* line_ = nullptr;  // The one that an error is about.
  // The open function.
  std::string_view header_;
  ContextId context_ = kNoContext;
  size_t metadata_depth_ = 0;
  bool has_checksum_line_ = false;
  bool flat_ = false;
  std::vector<ContextFrame> frames_;
};

// The text forms of 2013, whose records are not indented. The first has a
// "symbol table" preamble and a count of lines in each header; the last has
// neither.
// `text` begins at its first line that is not blank or a comment.
bool IsOldText(std::string_view text);
absl::Status ParseOldText(const Input& input, std::string_view text,
                          LineParser& parser);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_LINE_PARSER_H_
