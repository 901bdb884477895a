#include "io/text/line_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/strings.h"
#include "io/readers.h"
#include "io/text/grammar.h"
#include "storage/profile/union_source.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kRecordForm = "NUM[.NUM]: NUM[ mangled_name:NUM]*";

// Whether `text` is `keyword`, blanks and a number.
template <typename T>
bool ParseSetting(std::string_view text, std::string_view keyword, T& value) {
  return text.starts_with(keyword) &&
         ParseNumber(ToStd(absl::StripAsciiWhitespace(
                         ToAbsl(text.substr(keyword.size())))),
                     value);
}

}  // namespace

absl::Status TextError(const Input& input, std::string_view line,
                       std::string_view cause) {
  std::string hidden;
  if (line.find('\0') != kNone) {
    hidden = "a NUL byte in text: ";
  } else if (line.find('\r') != kNone) {
    hidden = "a bare carriage return (CR); lines must end in LF or CRLF: ";
  } else if (SkipSpaces(line).starts_with('\t')) {
    hidden = "tab indentation; only spaces indent: ";
  }
  const auto number = std::count(input.bytes().data(), line.data(), '\n') + 1;
  return absl::InvalidArgumentError(
      absl::StrCat(input.name(), ":", number, ": ",
                   hidden.empty() ? std::string(cause) : hidden + Quote(line)));
}

LineParser::LineParser(const Input& input, const ReadOptions& options,
                       bool contexts)
    : input_(input),
      skip_flat_(options.skip_flat),
      discriminator_mask_(DiscriminatorMask(options.assume_flow_sensitive,
                                            options.discriminator_pass)),
      names_(std::make_shared<NamePool>()),
      contexts_(contexts ? std::make_shared<ContextTrie>() : nullptr),
      list_(std::make_shared<TreeList>(Tables{names_, contexts_})),
      body_packer_(*names_, input.bytes().size()) {}

bool LineParser::Fail(std::string_view cause) {
  status_ = TextError(input_, line_, cause);
  return false;
}

bool LineParser::Expected(std::string_view form) {
  return Fail(
      absl::StrCat("Expected '", ToAbsl(form), "', found ", Quote(line_)));
}

bool LineParser::Check(const absl::Status& status) {
  return status.ok() || Fail(ToStd(status.message()));
}

// Only a name can hide a stray byte, so each is checked when it is new.
bool LineParser::Intern(std::string_view text, NameId& name) {
  const size_t known = names_->size();
  const absl::StatusOr<NameId> id = names_->Intern(text);
  if (!id.ok()) return Check(id.status());
  name = *id;
  return names_->size() == known ||
         (text.find('\r') == kNone && text.find('\0') == kNone) || Fail("");
}

bool LineParser::CheckLine(LineLocation where) {
  return where.line <= kMaxLineOffset ||
         Fail(absl::StrCat("the line offset ", where.line,
                           " is outside the range 0-", kMaxLineOffset));
}

bool LineParser::Header(std::string_view line) {
  std::string_view key = line;
  uint64_t total = 0;
  uint64_t head = 0;
  if (!line.starts_with('\t') && !line.starts_with('#') &&
      ConsumeLastField(key, head) && ConsumeLastField(key, total)) {
    return StartFunction(line, key, total, head);
  }
  line_ = line;
  return Expected("mangled_name:NUM:NUM");
}

bool LineParser::StartFunction(std::string_view line, std::string_view key,
                               uint64_t total, uint64_t head) {
  if (!EndFunction()) return false;
  if (!header_.empty()) input_.Release({header_.data(), line.data()});
  line_ = header_ = line;
  if (key.starts_with('[') != (contexts_ != nullptr)) {
    return Fail(
        absl::StrCat("the kinds differ: the file mixes calling contexts (CS) "
                     "with plain functions (non-CS): ",
                     Quote(line)));
  }
  NameId name = kNoName;
  if (!(contexts_ != nullptr ? ParseContext(key, name) : Intern(key, name)))
    return false;
  builder_.Start(tree_, name);
  builder_.node().total = total;
  tree_.head = head;
  metadata_depth_ = 0;
  has_checksum_line_ = false;
  flat_ = false;
  return true;
}

bool LineParser::TryBody(std::string_view& text) {
  // A context's inlinees may be in brackets, and a probe-based body has
  // metadata.
  if (contexts_ != nullptr || findings_.has_checksum ||
      discriminator_mask_ != UINT32_MAX)
    return true;
  const Node& root = builder_.node();
  const std::optional<uint32_t> packed =
      body_packer_.Pack(text, root.name, root.total, list_->packer());
  if (!packed) return true;
  builder_.Finish();
  if (findings_.unprobed_header.empty()) findings_.unprobed_header = header_;
  return Check(list_->AddPacked(tree_.head, kNoContext, *packed));
}

bool LineParser::ParseContext(std::string_view text, NameId& function) {
  constexpr std::string_view kForm = "[name:NUM[.NUM] @ ... @ name]:NUM:NUM";
  if (!text.ends_with(']')) return Expected(kForm);
  text = text.substr(1, text.size() - 2);
  frames_.clear();
  for (size_t end = 0; end != kNone && frames_.size() <= kMaxContextFrames;) {
    end = text.find(kFrameSeparator);
    std::string_view frame = text.substr(0, end);
    const std::optional<LineLocation> where = ConsumeCallSite(frame);
    if (end != kNone) {
      if (!where && frame.find(':') != kNone) return Expected(kForm);
      text.remove_prefix(end + kFrameSeparator.size());
    }
    if (!Intern(frame, function)) return false;
    frames_.push_back({function, where.value_or(LineLocation{})});
    if (!CheckLine(frames_.back().location)) return false;
  }
  if (frames_.size() > kMaxContextFrames) {
    return Fail(
        absl::StrCat("a calling context has more frames than the limit of ",
                     kMaxContextFrames));
  }
  const absl::StatusOr<ContextId> context = contexts_->Intern(frames_);
  context_ = context.value_or(kNoContext);
  return Check(context.status());
}

bool LineParser::ParseLocation(std::string_view& text, LineLocation& where) {
  if (!ConsumeLocation(text, where) ||
      !(text.starts_with(": ") || text.starts_with(":\t"))) {
    return Expected(kRecordForm);
  }
  text.remove_prefix(2);
  where.discriminator &= discriminator_mask_;
  return CheckLine(where);
}

bool LineParser::Indented(std::string_view line, size_t depth) {
  line_ = line;
  if (builder_.depth() == 0) return Expected("mangled_name:NUM:NUM");
  std::string_view text = line.substr(depth);
  while (builder_.depth() > depth) builder_.Close();
  if (text.front() == '!') return ParseMetadata(text, depth);
  LineLocation where;
  if (!ParseLocation(text, where)) return false;
  if (depth == metadata_depth_) {
    return Fail("Found non-metadata after metadata: " + Quote(line));
  }
  // Digits and then a colon are an inlinee that has only a GUID.
  const auto after_digits = std::ranges::find_if_not(text, IsDigit);
  if (after_digits != text.begin() &&
      (after_digits == text.end() || *after_digits != ':')) {
    return ParseRecord(where, text);
  }
  if (after_digits != text.begin() && text.rfind(':') != text.find(':')) {
    return Expected(kRecordForm);
  }
  if (text == "vtables") return true;
  if (text.starts_with(kVtablesKeyword)) return ParseVtables(where, text);
  return ParseInlinee(where, text);
}

bool LineParser::FlatRecord(std::string_view line) {
  line_ = line;
  LineLocation where;
  return ParseLocation(line, where) && ParseRecord(where, line);
}

bool LineParser::ParseRecord(LineLocation where, std::string_view text) {
  uint64_t count = 0;
  if (!ConsumeNumber(text, count) || (!text.empty() && text.front() != ' ')) {
    return Expected(kRecordForm);
  }
  builder_.Add({where, count});
  for (text = SkipSpaces(text); !text.empty();) {
    std::string_view callee;
    NameId name = kNoName;
    if (!ConsumeNamedCount(text, callee, count)) return Expected(kRecordForm);
    if (!Intern(callee, name)) return false;
    builder_.AddTarget({where, name, count});
  }
  return true;
}

bool LineParser::ParseVtables(LineLocation where, std::string_view text) {
  for (text = SkipSpaces(text.substr(kVtablesKeyword.size())); !text.empty();) {
    std::string_view vtable;
    uint64_t count = 0;
    NameId name = kNoName;
    if (!ConsumeNamedCount(text, vtable, count)) {
      return Expected("vtables [mangled_vtable:NUM]+");
    }
    if (!Intern(vtable, name)) return false;
    builder_.AddVtable({where, name, count});
  }
  return true;
}

bool LineParser::ParseInlinee(LineLocation where, std::string_view text) {
  uint64_t total = 0;
  if (!ConsumeLastField(text, total)) return Expected(kRecordForm);
  if (builder_.depth() > kMaxInlineDepth) {
    return Fail(
        absl::StrCat("inlining is deeper than the limit of ", kMaxInlineDepth));
  }
  // Writers bracket the inlinees of a context.
  if (contexts_ != nullptr && text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
  }
  NameId name = kNoName;
  if (!Intern(text, name)) return false;
  builder_.Open(where, name);
  builder_.node().total = total;
  metadata_depth_ = 0;
  return true;
}

bool LineParser::ParseMetadata(std::string_view text, size_t depth) {
  metadata_depth_ = depth;
  Node& node = builder_.node();
  if (uint64_t checksum = 0; ParseSetting(text, "!CFGChecksum:", checksum)) {
    if (checksum != 0) node.checksum = checksum;
    has_checksum_line_ |= builder_.depth() == 1;
  } else if (uint32_t bits = 0; ParseSetting(text, "!Attributes:", bits)) {
    if (bits != 0) node.attributes = bits;
    findings_.preinlined |= (bits & kShouldBeInlined) != 0;
  } else if (text == "!Flat" && depth == 1) {
    flat_ = true;
  } else {
    return Fail("Cannot parse metadata: " + Quote(line_));
  }
  return true;
}

bool LineParser::EndFunction() {
  if (builder_.depth() == 0) return true;
  builder_.Finish();
  line_ = header_;
  findings_.has_checksum |= tree_.root().checksum != 0;
  if (!has_checksum_line_ && findings_.unprobed_header.empty()) {
    findings_.unprobed_header = header_;
  }
  if (flat_ && skip_flat_) {
    findings_.skipped_flat = true;
    return true;
  }
  if (tree_.EntryCount() > kMaxTreeEntries) {
    return Fail(absl::StrCat("the function has more than ", kMaxTreeEntries,
                             " entries"));
  }
  const MergeProblem problem = Canonicalize(tree_, *names_, Collision::kRepeat);
  if (problem != MergeProblem::kNone) {
    findings_.warnings.push_back(ProblemMessage(
        input_.name(), *list_, {tree_.root().name, context_}, problem));
  }
  return Check(list_->Add(tree_, context_));
}

bool LineParser::Finish() {
  if (!EndFunction()) return false;
  list_->Finish(/*tables_frozen=*/true);
  return true;
}

}  // namespace slimprof::internal
