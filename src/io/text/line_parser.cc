// The one parser of the text format. A function is a header and an indented
// body, in which a line belongs to the last inlinee that is indented less:
//
//   main:300:2              NAME:TOTAL:HEAD
//    1.2: 100 f:60 g:40     a record, with its call targets
//    3: f:200               an inlinee and its total
//     0: 200                a record of that inlinee
//    !CFGChecksum: 7        metadata, which ends its node
//
// A body is parsed into a sink. The first is a PackingBuilder, which takes what
// writers write. If that declines, the body is parsed again into a tree, which
// is then sorted. The cost is in the branches that cannot be predicted, so a
// record is read straight from the text, without a search for its line's end.
#include "io/text/line_parser.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "file/lists.h"
#include "io/readers.h"
#include "io/text/grammar.h"
#include "storage/profile/union_source.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {
namespace {

constexpr std::string_view kRecordForm = "NUM[.NUM]: NUM[ mangled_name:NUM]*";

// Whether `text` is `keyword`, blanks and a number.
template <typename T>
bool ParseSetting(std::string_view text, std::string_view keyword, T& value) {
  return text.starts_with(keyword) &&
         ParseNumber(ToStd(absl::StripAsciiWhitespace(
                         ToAbsl(text.substr(keyword.size())))),
                     value);
}

template <typename Sink>
constexpr bool kTakesIds = !std::is_same_v<Sink, CountingBuilder&>;

bool HasStrayByte(std::string_view text) {
  return text.find('\r') != kNotFound || text.find('\0') != kNotFound;
}

}  // namespace

absl::Status TextError(const Input& input, std::string_view line,
                       std::string_view cause) {
  std::string hidden;
  if (line.find('\0') != kNotFound) {
    hidden = "a NUL byte in text: ";
  } else if (line.find('\r') != kNotFound) {
    hidden = Cat(kBareReturn, ": ");
  } else if (SkipSpaces(line).starts_with('\t')) {
    hidden = "tab indentation; only spaces indent: ";
  }
  const auto number = std::count(input.bytes().data(), line.data(), '\n') + 1;
  return InvalidArgument(
      input.name(), ":", number, ": ",
      hidden.empty() ? std::string(cause) : hidden + Quote(line));
}

LineParser::LineParser(const Input& input, const ReadOptions& options,
                       Dialect dialect)
    : input_(input),
      unindented_(dialect.unindented),
      skip_flat_(options.skip_flat),
      discriminator_mask_(DiscriminatorMask(options.assume_flow_sensitive,
                                            options.discriminator_pass)),
      names_(std::make_shared<NamePool>()),
      known_(std::clamp<size_t>(std::bit_ceil(input.bytes().size() / 1024), 16,
                                8192)),
      contexts_(dialect.contexts ? std::make_shared<ContextTrie>() : nullptr),
      list_(std::make_shared<TreeList>(Tables{names_, contexts_})),
      packing_(*names_) {
  if (dialect.selective) {
    needed_.insert(options.needed_functions.begin(),
                   options.needed_functions.end());
  } else {
    // Real files have a new name in about every kilobyte.
    names_->Reserve(std::min<size_t>(input.bytes().size() / 512, 1U << 18U));
  }
}

std::string_view LineParser::Line() const {
  std::string_view rest = input_.bytes().substr(line_ - input_.bytes().data());
  return ConsumeLine(rest);
}

bool LineParser::Fail(std::string_view cause) {
  status_ = TextError(input_, Line(), cause);
  return false;
}

bool LineParser::Expected(std::string_view form) {
  return Fail(Cat("Expected '", form, "', found ", Quote(Line())));
}

bool LineParser::Check(const absl::Status& status) {
  return status.ok() || Fail(ToStd(status.message()));
}

bool LineParser::CheckLine(LineLocation where) {
  return where.line <= kMaxLineOffset ||
         Fail(Cat("the line offset ", where.line, " is outside the range 0-",
                  kMaxLineOffset));
}

// Only a name can hide a stray byte, so each is checked when it is new.
bool LineParser::InternUncached(std::string_view text, NameId& name) {
  const uint64_t hash = HashSpelling(text);
  name = names_->FindSpelling(text, hash).value_or(kNoName);
  if (name != kNoName) return true;
  const absl::StatusOr<NameId> id = names_->Intern(text, hash);
  if (!id.ok()) return Check(id.status());
  name = *id;
  return !HasStrayByte(text) || Fail("");
}

// A few words choose the slot. If they collide, it only costs a full lookup.
[[gnu::always_inline]] inline bool LineParser::Intern(std::string_view text,
                                                      NameId& name) {
  const std::string_view file = input_.bytes();
  if (text.empty() || file.data() + file.size() - text.data() < 8) [[unlikely]]
    return InternUncached(text, name);
  const size_t word = std::min<size_t>(text.size(), 8);
  const auto at = [&](size_t offset) {
    return Load<uint64_t>(text.data() + offset) & kByteMasks[word];
  };
  const size_t last = text.size() - word;
  const uint64_t hash =
      MixHash(at(last) + text.size(), std::rotl(at(last / 2), 21) ^
                                          std::rotl(at(last - (last / 4)), 42) ^
                                          at(last / 4));
  KnownName& known = known_[hash & (known_.size() - 1)];
  if (std::string_view(known.text, known.size) != text) {
    if (!InternUncached(text, name)) return false;
    known = {names_->Get(name).text().data(),
             static_cast<uint32_t>(text.size()), name};
  }
  name = known.id;
  return true;
}

bool LineParser::ParseContext(std::string_view text, NameId& function) {
  constexpr std::string_view kForm = "[name:NUM[.NUM] @ ... @ name]:NUM:NUM";
  if (!text.ends_with(']')) return Expected(kForm);
  text = text.substr(1, text.size() - 2);
  frames_.clear();
  for (size_t end = 0;
       end != kNotFound && frames_.size() <= kMaxContextFrames;) {
    end = text.find(kFrameSeparator);
    std::string_view frame = text.substr(0, end);
    const std::optional<LineLocation> where = ConsumeCallSite(frame);
    if (end != kNotFound) {
      if (!where && frame.find(':') != kNotFound) return Expected(kForm);
      text.remove_prefix(end + kFrameSeparator.size());
    }
    if (!Intern(frame, function)) return false;
    frames_.push_back({function, where.value_or(LineLocation{})});
    if (!CheckLine(frames_.back().location)) return false;
  }
  if (frames_.size() > kMaxContextFrames) {
    return Fail(Cat("a calling context has more frames than the limit of ",
                    kMaxContextFrames));
  }
  const absl::StatusOr<ContextId> context = contexts_->Intern(frames_);
  context_ = context.value_or(kNoContext);
  return Check(context.status());
}

bool LineParser::ParseCounts(LineLocation where, std::string_view text,
                             std::string_view form, auto& sink, auto add) {
  for (text = SkipSpaces(text); !text.empty();) {
    std::string_view name;
    NamedCount entry{where};
    if (!ConsumeNamedCount(text, name, entry.count)) return Expected(form);
    if (kTakesIds<decltype(sink)> && !Intern(name, entry.name)) return false;
    add(entry);
  }
  return true;
}

[[gnu::always_inline]] inline bool LineParser::ParseInlinee(
    LineLocation where, std::string_view text, size_t slack, auto& sink) {
  uint64_t total = 0;
  // Only a GUID begins with a digit.
  if (!ConsumeLastField(text, total, slack) ||
      (!text.empty() && IsDigit(text.front()) &&
       !std::ranges::all_of(text, IsDigit))) {
    return Expected(kRecordForm);
  }
  if (sink.depth() > kMaxInlineDepth) {
    return Fail(TooDeepMessage());
  }
  // Writers bracket the inlinees of a context.
  if (contexts_ != nullptr && text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
  }
  if constexpr (kTakesIds<decltype(sink)>) {
    NameId name = kNoName;
    if (!Intern(text, name)) return false;
    sink.Open(where, name, total);
  } else {
    sink.Open(where, text, total);
  }
  metadata_depth_ = 0;
  return true;
}

// Takes the rest of a line that begins with a location.
[[gnu::always_inline]] inline bool LineParser::ParseEntry(
    std::string_view& text, size_t depth, auto& sink) {
  LineLocation where;
  if (!ConsumeLocation(text, where) ||
      !(text.starts_with(": ") || text.starts_with(":\t"))) [[unlikely]] {
    return Expected(kRecordForm);
  }
  text.remove_prefix(2);
  where.discriminator &= discriminator_mask_;
  findings_.discriminator_bits |= where.discriminator;
  if (where.line > kMaxLineOffset || depth == metadata_depth_) [[unlikely]] {
    return CheckLine(where) &&
           Fail("Found non-metadata after metadata: " + Quote(Line()));
  }
  uint64_t count = 0;
  if (std::string_view rest = text;
      ConsumeNumber(rest, count) && !rest.starts_with(':')) {
    sink.Add(Record{where, count});
    if (rest.starts_with('\n')) [[likely]] {
      text = rest.substr(1);
      return true;
    }
    const std::string_view targets = ConsumeLine(rest);
    text = rest;
    if (targets.empty()) return true;
    return targets.front() != ' '
               ? Expected(kRecordForm)
               : ParseCounts(
                     where, targets, kRecordForm, sink,
                     [&](const NamedCount& target) { sink.AddTarget(target); });
  }
  if (unindented_) return Expected(kRecordForm);
  PrefetchAhead(text);
  const size_t readable = text.size();
  const std::string_view content = ConsumeLine(text);
  if (content.starts_with(kVtablesKeyword) || content == "vtables")
      [[unlikely]] {
    return ParseCounts(
        where, content.substr(kVtablesKeyword.size() - 1),
        "vtables [mangled_vtable:NUM]+", sink,
        [&](const NamedCount& vtable) { sink.AddVtable(vtable); });
  }
  return ParseInlinee(where, content, readable - content.size(), sink);
}

bool LineParser::ParseMetadata(std::string_view text, size_t depth,
                               auto& sink) {
  metadata_depth_ = depth;
  auto& node = sink.node();
  if (uint64_t checksum = 0; ParseSetting(text, "!CFGChecksum:", checksum)) {
    if (checksum != 0) node.checksum = checksum;
    has_checksum_line_ |= sink.depth() == 1;
    findings_.has_checksum |= sink.depth() == 1 && checksum != 0;
  } else if (uint32_t bits = 0; ParseSetting(text, "!Attributes:", bits)) {
    if (bits != 0) node.attributes = bits;
    findings_.preinlined |= (bits & kShouldBeInlined) != 0;
  } else if (text == "!Flat" && depth == 1) {
    flat_ = true;
  } else {
    return text.starts_with('!')
               ? Fail("Cannot parse metadata: " + Quote(Line()))
               : Expected(kRecordForm);
  }
  return true;
}

bool LineParser::ParseBody(std::string_view& text, auto& sink) {
  metadata_depth_ = 0;
  has_checksum_line_ = flat_ = false;
  std::string_view line = text;  // And all that follows it.
  while (!line.empty() && !sink.declined()) {
    line_ = line.data();
    std::string_view rest = SkipSpaces(line);
    const size_t depth = unindented_ ? 1 : line.size() - rest.size();
    if (depth > 0 && !rest.empty() && IsDigit(rest.front())) [[likely]] {
      while (sink.depth() > depth) sink.Close();
      if (!ParseEntry(rest, depth, sink)) return false;
    } else if (line.starts_with(kByteOrderMark)) {
      // Each of several files that were joined may have one.
      rest = SkipByteOrderMark(line);
    } else {
      std::string_view after = rest;
      if (const std::string_view content = ConsumeLine(after);
          !IsIgnorable(content)) {
        if (depth == 0) break;
        while (sink.depth() > depth) sink.Close();
        if (!ParseMetadata(content, depth, sink)) return false;
      }
      rest = after;
    }
    line = rest;
  }
  text = line;
  line_ = header_.data();
  return true;
}

bool LineParser::AddFunction(std::string_view header, std::string_view& text) {
  Header parsed{header};
  if (header.substr(0, 1).find_first_of(" \t#") != 0 &&
      ConsumeLastField(parsed.key, parsed.head) &&
      ConsumeLastField(parsed.key, parsed.total)) {
    return AddFunction(parsed, text);
  }
  line_ = header.data();
  return Expected("mangled_name:NUM:NUM");
}

bool LineParser::AddFunction(const Header& header, std::string_view& text) {
  if (!header_.empty()) input_.Release({header_.data(), header.line.data()});
  header_ = header.line;
  line_ = header_.data();
  if (header.key.starts_with('[') != (contexts_ != nullptr)) {
    return Fail(
        Cat("the kinds differ: the file mixes calling contexts (CS) "
            "with plain functions (non-CS): ",
            Quote(header_)));
  }
  NameId name = kNoName;
  if (!(contexts_ != nullptr ? ParseContext(header.key, name)
                             : Intern(header.key, name)))
    return false;
  if (!needed_.empty() && LeaveOut(header, name, text)) return true;
  // What is packed cannot be taken back, if the function proves to be flat.
  if (skip_flat_) return AddAsTree(header, name, text);
  std::string_view rest = text;
  packing_.Start(list_->packer(), name, header.total);
  if (!ParseBody(rest, packing_)) return false;
  const std::optional<uint32_t> root = packing_.Finish();
  if (!root || text.size() - rest.size() > kMaxTreeEntries)
    return AddAsTree(header, name, text);
  text = rest;
  NoteProbes();
  return Check(list_->AddPacked(header.head, context_, *root));
}

// Whatever is unusual or wrong is left to the other sinks, which also word the
// error.
bool LineParser::LeaveOut(const Header& header, NameId name,
                          std::string_view& text) {
  has_header_.resize(names_->size());
  findings_.repeats = findings_.repeats || has_header_[Index(name)];
  has_header_[Index(name)] = true;
  // Digits may be the GUID of a needed name.
  if (needed_.contains(header.key) || std::ranges::all_of(header.key, IsDigit))
    return false;
  std::string_view rest = text;
  counting_.Start();
  if (!ParseBody(rest, counting_) || !counting_.Finish()) return false;
  const std::string_view body(text.data(), rest.data());
  if (body.find('\0') != kNotFound) return false;
  for (size_t at = body.find('\r'); at != kNotFound;
       at = body.find('\r', at + 1)) {
    if (!body.substr(at).starts_with("\r\n")) return false;
  }
  if (!findings_.left_out) findings_.left_out.emplace();
  findings_.left_out->Add(header.head, counting_.counts());

  text = rest;
  NoteProbes();
  return true;
}

void LineParser::NoteProbes() {
  if (!has_checksum_line_ && findings_.unprobed_header.empty())
    findings_.unprobed_header = header_;
}

bool LineParser::AddAsTree(const Header& header, NameId name,
                           std::string_view& text) {
  builder_.Start(tree_, name);
  builder_.node().total = header.total;
  tree_.head = header.head;
  if (!ParseBody(text, builder_)) return false;
  builder_.Finish();
  NoteProbes();
  if (flat_ && skip_flat_) {
    findings_.skipped_flat = true;
    return true;
  }
  if (tree_.EntryCount() > kMaxTreeEntries) {
    return Fail(
        Cat("the function has more than ", kMaxTreeEntries, " entries"));
  }
  const MergeProblem problem = Canonicalize(tree_, *names_, Collision::kRepeat);
  if (problem != MergeProblem::kNone) {
    findings_.warnings.push_back(
        ProblemMessage(input_.name(), *list_, {name, context_}, problem));
  }
  return Check(list_->Add(tree_, context_));
}

}  // namespace slimprof::internal
