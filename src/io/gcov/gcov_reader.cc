#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "io/cursor.h"
#include "io/gcov/layout.h"
#include "io/readers.h"
#include "storage/name_pool.h"
#include "storage/tree_builder.h"
#include "storage/tree_list.h"
#include "storage/tree_merge.h"
#include "storage/union_source.h"

namespace slimprof::internal {
namespace {

class GcovReader {
 public:
  GcovReader(const Input& input, const ReadOptions& options)
      : input_(input),
        options_(options),
        cursor_({input.bytes(), input.name()}),
        list_(std::make_shared<TreeList>(Tables{pool_})) {}

  absl::StatusOr<ProfileData> Read(FileInfo& info) {
    ReadHeader();
    info.version = version_;
    ProfileData data;
    data.properties.flags = {.flow_sensitive = options_.assume_flow_sensitive,
                             .unique_suffixes = true};
    data.properties.gcov_version = version_;
    if (version_ == 3) {
      // Without rows it tells a compiler nothing, and is computed afresh.
      Summary summary = ReadSummary();
      if (!summary.rows.empty()) data.properties.summary = std::move(summary);
    }
    RETURN_IF_ERROR(ReadNames());
    ReadSectionStart(kGcovFunctionsTag, "the functions");
    for (size_t left = ReadCount("the number of functions", 20); left > 0;
         --left) {
      RETURN_IF_ERROR(ReadFunction());
    }
    ReadTrailer();
    RETURN_IF_ERROR(cursor_.status());
    if (aliases_ > 0) {
      Warning(absl::StrCat(
          aliases_,
          " functions repeat an earlier name; as in LLVM they "
          "are taken for aliases, and only their head counts add"));
    }
    list_->Finish(/*tables_frozen=*/true);
    if (!details_.empty()) {
      data.properties.gcov_details =
          std::make_shared<GcovDetails>(std::move(details_));
    }
    ASSIGN_OR_RETURN(data.functions,
                     AddUpRepeats({list_}, input_, options_.warn));
    return data;
  }

 private:
  struct FileName {
    NameId id;
    uint32_t file;
  };

  void Warning(const std::string& text) const {
    Warn(options_.warn, absl::StrCat(input_.name(), ": ", text));
  }

  void ReadHeader() {
    cursor_.Take(kGcovMagic.size(), "the magic number");
    version_ = cursor_.U32("the version");
    if (version_ == kGcovLegacyVersion) version_ = 1;
    if (version_ == 0 || version_ > kLastGcovVersion) {
      cursor_.Fail(
          kGcovMagic.size(),
          version_ > 0xffffff
              ? "not a sample profile: it is GCC's instrumentation data (.gcda)"
              : absl::StrCat("unsupported gcov version ", version_,
                             "; versions 1 to 3 can be read"));
    }
    cursor_.U32("the header");
  }

  void ReadTag(uint32_t tag, const char* what) {
    const size_t start = cursor_.position();
    const uint32_t found = cursor_.U32(what);
    if (found == tag) return;
    cursor_.Fail(start, absl::StrFormat("expected the tag %#x of %s, found %#x",
                                        tag, what, found));
  }

  // Writers disagree about the length, and no reader uses it.
  void ReadSectionStart(uint32_t tag, const char* what) {
    ReadTag(tag, what);
    cursor_.U32(what);
  }

  size_t ReadCount(const char* what, size_t min_bytes) {
    const size_t start = cursor_.position();
    return cursor_.CheckCount(start, what, cursor_.U32(what), min_bytes);
  }

  Summary ReadSummary() {
    const char* what = "the summary";
    ReadTag(kGcovSummaryTag, what);
    Summary summary{cursor_.U64(what), cursor_.U64(what), cursor_.U64(what),
                    cursor_.U64(what), cursor_.U64(what)};
    const size_t start = cursor_.position();
    summary.rows.resize(cursor_.CheckCount(start, "the number of summary rows",
                                           cursor_.U64(what), 20));
    for (Summary::Row& row : summary.rows) {
      row = {cursor_.U32(what), cursor_.U64(what), cursor_.U64(what)};
    }
    return summary;
  }

  std::string_view ReadString() {
    const size_t start = cursor_.position();
    const uint64_t length = cursor_.U32("a name");
    const std::string_view bytes =
        cursor_.Take(version_ == 1 ? 4 * length : length, "a name");
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    if (bytes.find_first_not_of('\0', text.size()) != std::string_view::npos) {
      cursor_.Fail(start, "a name has a NUL byte inside it");
    }
    if (text.size() > kMaxNameBytes) {
      cursor_.Fail(start, absl::StrCat("a name is longer than the limit of ",
                                       kMaxNameBytes, " bytes"));
    }
    return cursor_.ok() ? text : "";
  }

  absl::Status ReadNames() {
    ReadSectionStart(kGcovNamesTag, "the names");
    std::vector<std::string_view> files(
        version_ == 3 ? ReadCount("the number of files", 4) : 0);
    for (std::string_view& file : files) file = ReadString();
    names_.resize(ReadCount("the number of names", 4));
    size_t clashes = 0;
    for (FileName& name : names_) {
      const std::string_view text = ReadString();
      ASSIGN_OR_RETURN(name.id, pool_->Intern(text));
      const size_t start = cursor_.position();
      name.file = version_ == 3 ? cursor_.U32("a name's file") : kGcovNoFile;
      if (name.file == kGcovNoFile) continue;
      cursor_.CheckIndex(start, "a name's file", name.file, files.size());
      RETURN_IF_ERROR(cursor_.status());
      std::optional<std::string>& file =
          details_[std::string(text)].source_file;
      if (!file) file = files[name.file];
      if (file != files[name.file]) ++clashes;
    }
    if (clashes > 0) {
      Warning(absl::StrCat(clashes,
                           " names occur in more than one source file; their "
                           "samples are added together under the first"));
    }
    return cursor_.status();
  }

  // Valid only if the cursor is still ok.
  FileName LookUp(size_t start, uint64_t index) {
    cursor_.CheckIndex(start, "a name", index, names_.size());
    return cursor_.ok() ? names_[index] : FileName{};
  }
  FileName ReadName() {
    const size_t start = cursor_.position();
    return LookUp(start, cursor_.U32("a name's index"));
  }
  LineLocation ReadLocation() {
    const uint32_t word = cursor_.U32("a location");
    return {word >> 16U, word & kGcovMaxDiscriminator};
  }

  absl::Status ReadFunction() {
    const uint64_t head = cursor_.U64("a head count");
    const uint64_t timestamp = version_ == 3 ? cursor_.U64("a timestamp") : 0;
    const FileName name = ReadName();
    RETURN_IF_ERROR(cursor_.status());
    const std::string_view text = pool_->Get(name.id).text();
    if (timestamp != 0) details_[std::string(text)].timestamp = timestamp;
    is_alias_ = counted_.contains({name.id, name.file});
    aliases_ += is_alias_ ? 1 : 0;
    saturated_ = false;
    builder_.Start(tree_, name.id);
    tree_.head = head;
    if (ReadNode() != 0) counted_.insert({name.id, name.file});
    builder_.Finish();
    if (!cursor_.ok()) return cursor_.status("function " + Quote(text));
    MaskDiscriminators(DiscriminatorMask(options_.assume_flow_sensitive,
                                         options_.discriminator_pass),
                       tree_);
    if (Canonicalize(tree_, *pool_, Collision::kRepeat) !=
            MergeProblem::kNone ||
        saturated_) {
      Warn(options_.warn, ProblemMessage(input_.name(), *list_, {name.id},
                                         MergeProblem::kSaturated));
    }
    return list_->Add(tree_);
  }

  // Returns the node's total, which the format does not store.
  uint64_t ReadNode() {
    size_t positions = ReadCount("the number of records", 16);
    size_t inlinees = ReadCount("the number of inlinees", 16);
    uint64_t total = 0;
    for (; positions > 0 && cursor_.ok(); --positions) {
      total = SaturatingAdd(total, ReadRecord(), saturated_);
    }
    if (inlinees > 0 && builder_.depth() > kMaxInlineDepth) {
      cursor_.Fail(cursor_.position(),
                   absl::StrCat("inlining is deeper than the limit of ",
                                kMaxInlineDepth));
    }
    for (; inlinees > 0 && cursor_.ok(); --inlinees) {
      const LineLocation where = ReadLocation();
      builder_.Open(where, ReadName().id);
      total = SaturatingAdd(total, ReadNode(), saturated_);
      builder_.Close();
    }
    return builder_.node().total = total;
  }

  uint64_t ReadRecord() {
    const LineLocation where = ReadLocation();
    size_t targets = ReadCount("the number of call targets", 20);
    const uint64_t count = cursor_.U64("a sample count");
    for (; targets > 0 && cursor_.ok(); --targets) {
      ReadTag(kGcovCallTarget, "a call target");
      const size_t start = cursor_.position();
      const NamedCount target{where,
                              LookUp(start, cursor_.U64("a call target")).id,
                              cursor_.U64("a call target")};
      if (!is_alias_) builder_.AddTarget(target);
    }
    if (is_alias_) return 0;
    builder_.Add({where, count});
    return count;
  }

  // Both sections are optional, and hold no samples.
  void ReadTrailer() {
    if (cursor_.at_end()) return;
    ReadSectionStart(kGcovModulesTag, "the module groups");
    if (cursor_.U32("the module groups") != 0) {
      Warning(
          "skipped the module groups, which only Google's branch of GCC 4 "
          "used");
      return;
    }
    if (cursor_.at_end()) return;
    ReadSectionStart(kGcovWorkingSetTag, "the working set");
    cursor_.Take(kGcovWorkingSets * 12, "the working set");
    cursor_.ExpectEnd("the working set");
  }

  const Input& input_;
  const ReadOptions& options_;
  Cursor cursor_;
  uint32_t version_ = 0;
  std::shared_ptr<NamePool> pool_ = std::make_shared<NamePool>();
  std::shared_ptr<TreeList> list_;
  std::vector<FileName> names_;
  GcovDetails details_;
  // The functions whose total is not 0.
  absl::flat_hash_set<std::pair<NameId, uint32_t>> counted_;
  size_t aliases_ = 0;

  FunctionTree tree_;
  TreeBuilder builder_;
  bool is_alias_ = false;
  bool saturated_ = false;
};

}  // namespace

absl::StatusOr<ProfileData> ReadGcov(const InputPtr& input,
                                     const ReadOptions& options,
                                     FileInfo& info) {
  return GcovReader(*input, options).Read(info);
}

}  // namespace slimprof::internal
