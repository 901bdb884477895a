#ifndef SLIMPROF_IO_TEXT_LINE_PARSER_H_
#define SLIMPROF_IO_TEXT_LINE_PARSER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "file/input.h"
#include "io/text/body_packer.h"
#include "names/name_pool.h"
#include "slimprof/read.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/tree_builder.h"

namespace slimprof::internal {

// "FILE:LINE: CAUSE", for a `line` that points into `input`. A tab, a carriage
// return or a NUL, which an editor does not show, is named as the cause first.
absl::Status TextError(const Input& input, std::string_view line,
                       std::string_view cause);

// Builds functions from lines of text. A file may be cut between functions and
// given to several parsers. Lines point into the input and have no trailing
// blanks. A call that returns false has left its reason in status().
class LineParser {
 public:
  // What the lines said about the whole profile.
  struct Findings {
    bool has_checksum = false;  // A top-level one that is not 0.
    bool preinlined = false;
    bool skipped_flat = false;
    // The header of the first function that has no checksum line.
    std::string_view unprobed_header;
    std::vector<std::string> warnings;
  };

  LineParser(const Input& input, const ReadOptions& options, bool contexts);

  // NAME:TOTAL:HEAD.
  bool Header(std::string_view line);
  bool StartFunction(std::string_view line, std::string_view key,
                     uint64_t total, uint64_t head);
  // After a header, takes the whole body off `text` if BodyPacker can.
  bool TryBody(std::string_view& text);
  // A record, an inlinee, vtable counts or metadata, after `depth` spaces.
  bool Indented(std::string_view line, size_t depth);
  // A record of the function itself, without indentation.
  bool FlatRecord(std::string_view line);
  bool Finish();

  const absl::Status& status() const { return status_; }
  const std::shared_ptr<TreeList>& functions() const { return list_; }
  const Findings& findings() const { return findings_; }

 private:
  bool Fail(std::string_view cause);
  bool Expected(std::string_view form);
  bool Check(const absl::Status& status);
  bool Intern(std::string_view text, NameId& name);
  bool CheckLine(LineLocation where);
  bool ParseContext(std::string_view text, NameId& function);
  bool ParseLocation(std::string_view& text, LineLocation& where);
  bool ParseRecord(LineLocation where, std::string_view text);
  bool ParseVtables(LineLocation where, std::string_view text);
  bool ParseInlinee(LineLocation where, std::string_view text);
  bool ParseMetadata(std::string_view text, size_t depth);
  bool EndFunction();

  const Input& input_;
  bool skip_flat_;
  uint32_t discriminator_mask_;
  std::shared_ptr<NamePool> names_;
  std::shared_ptr<ContextTrie> contexts_;
  std::shared_ptr<TreeList> list_;
  BodyPacker body_packer_;
  Findings findings_;
  absl::Status status_;

  std::string_view line_;
  // The open function.
  std::string_view header_;
  FunctionTree tree_;
  TreeBuilder builder_;
  ContextId context_ = kNoContext;
  size_t metadata_depth_ = 0;
  bool has_checksum_line_ = false;
  bool flat_ = false;
  std::vector<ContextFrame> frames_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_LINE_PARSER_H_
