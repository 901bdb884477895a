#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "file/cursor.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "io/readers.h"
#include "names/name_pool.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/tree_list.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/tree_builder.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {
namespace {

class GcovReader {
 public:
  // Version 3 gained timestamps without a new number.
  GcovReader(const Input& input, const ReadOptions& options, bool timestamps)
      : input_(input),
        options_(options),
        timestamps_(timestamps),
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
    RETURN_IF_ERROR(cursor_.status());
    RETURN_IF_ERROR(CheckNoSecondFile());
    ReadTrailer();
    RETURN_IF_ERROR(cursor_.status());
    if (!cursor_.at_end()) return TrailingBytes(input_, cursor_.position());
    list_->Finish(/*tables_frozen=*/true);
    ASSIGN_OR_RETURN(data.functions, WithoutAliases());
    ASSIGN_OR_RETURN(data.functions, AddUp(std::move(data.functions)));
    if (has_namesakes_) return WithNamesakesAddedUp(std::move(data));
    if (!details_.timestamps.empty()) {
      data.properties.gcov_details =
          std::make_shared<GcovDetails>(std::move(details_));
    }
    return data;
  }

 private:
  struct FileName {
    NameId id = kNoName;
    std::string_view text = {};
    std::optional<std::string_view> file = {};
  };

  void Warning(const auto&... text) const {
    Warn(options_.warn, input_.name(), ": ", text...);
  }

  void ReadHeader() {
    cursor_.Take(kGcovMagic.size(), "the magic number");
    version_ = cursor_.U32("the version");
    cursor_.U32("the header");
    // Writers have put a release of GCC here, as .gcda files do. Only the first
    // section then tells the layout.
    const bool is_release = version_ > 0xffffff;
    if (is_release && NextIs(kGcovSummaryTag)) {
      version_ = 3;
    } else if (version_ == kGcovLegacyVersion ||
               (is_release && NextIs(kGcovNamesTag))) {
      version_ = 1;
    } else if (version_ == 0 || version_ > kLastGcovVersion) {
      cursor_.Fail(
          kGcovMagic.size(),
          is_release
              ? "not a sample profile: it is GCC's instrumentation data (.gcda)"
              : Cat("unsupported gcov version ", version_,
                    "; versions 1 to 3 can be read"));
    }
  }

  bool NextIs(uint32_t word) const {
    return cursor_.left() >= sizeof(word) &&
           Load<uint32_t>(cursor_.rest().data()) == word;
  }

  void ReadTag(uint32_t tag, const char* what) {
    const size_t start = cursor_.position();
    const uint32_t found = cursor_.U32(what);
    if (found == tag) return;
    cursor_.Fail(start, absl::StrFormat("expected the tag %#x of %s, found %#x",
                                        tag, what, found));
  }

  // Returns the length, on whose unit and extent writers disagree.
  uint32_t ReadSectionStart(uint32_t tag, const char* what) {
    ReadTag(tag, what);
    return cursor_.U32(what);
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
      cursor_.Fail(start, "a name is longer than the limit of ", kMaxNameBytes,
                   " bytes");
    }
    return cursor_.ok() ? text : "";
  }

  absl::Status ReadNames() {
    ReadSectionStart(kGcovNamesTag, "the names");
    std::vector<std::string_view> files(
        version_ == 3 ? ReadCount("the number of files", 4) : 0);
    for (std::string_view& file : files) file = ReadString();
    names_.resize(ReadCount("the number of names", 4));
    for (FileName& name : names_) {
      name.text = ReadString();
      const size_t start = cursor_.position();
      const uint32_t file =
          version_ == 3 ? cursor_.U32("a name's file") : kGcovNoFile;
      if (file == kGcovNoFile) continue;
      cursor_.CheckIndex(start, "a name's file", file, files.size());
      RETURN_IF_ERROR(cursor_.status());
      name.file = files[file];
      details_.Add(QualifyName(name.text, name.file), 0);
    }
    for (const FileName& name : names_) {
      if (!name.file && !files.empty()) details_.AddFileless(name.text);
    }
    has_namesakes_ = details_.HasNamesakes();
    for (FileName& name : names_) {
      ASSIGN_OR_RETURN(name.id, has_namesakes_ ? pool_->Intern(QualifyName(
                                                     name.text, name.file))
                                               : pool_->Intern(name.text));
    }
    return cursor_.status();
  }

  // Valid only if the cursor is still ok.
  const FileName& LookUp(size_t start, uint64_t index) {
    static constexpr FileName kNone = {};
    cursor_.CheckIndex(start, "a name", index, names_.size());
    return cursor_.ok() ? names_[index] : kNone;
  }
  const FileName& ReadName() {
    const size_t start = cursor_.position();
    return LookUp(start, cursor_.U32("a name's index"));
  }
  LineLocation ReadLocation() {
    const uint32_t word = cursor_.U32("a location");
    return {word >> 16U, word & kGcovMaxDiscriminator};
  }

  absl::Status ReadFunction() {
    const uint64_t head = cursor_.U64("a head count");
    const uint64_t timestamp =
        version_ == 3 && timestamps_ ? cursor_.U64("a timestamp") : 0;
    const FileName& name = ReadName();
    RETURN_IF_ERROR(cursor_.status());
    if (timestamp != 0)
      details_.Add(QualifyName(name.text, name.file), timestamp);
    saturated_ = false;
    builder_.Start(tree_, name.id);
    tree_.head = head;
    ReadNode();
    builder_.Finish();
    if (!cursor_.ok()) return cursor_.status("function " + Quote(name.text));
    MaskDiscriminators(DiscriminatorMask(options_.assume_flow_sensitive,
                                         options_.discriminator_pass),
                       tree_);
    if (Canonicalize(tree_, *pool_, Collision::kRepeat) !=
            MergeProblem::kNone ||
        saturated_) {
      RETURN_IF_ERROR(ReportLoss(options_.warn, input_.name(), ": ",
                                 Printable(name.text), ": ",
                                 Describe(MergeProblem::kSaturated)));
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
      cursor_.Fail(cursor_.position(), TooDeepMessage());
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
      builder_.AddTarget(target);
    }
    builder_.Add({where, count});
    return count;
  }

  // The trailer may be absent, short or skipped, so its end does not show where
  // a second profile begins.
  absl::Status CheckNoSecondFile() const {
    const std::string_view bytes = input_.bytes();
    for (size_t at = cursor_.position(); at < bytes.size(); ++at) {
      if (StartsLikeFile(bytes.substr(at))) return TrailingBytes(input_, at);
    }
    return absl::OkStatus();
  }

  // A count could pass for gcov's short magic number, so the first tag, which
  // follows after two words, must fit too.
  static bool StartsLikeFile(std::string_view bytes) {
    constexpr size_t kFirstTag = 12;
    if (bytes.size() < kFirstTag + 4 || !StartsLikeBinary(bytes)) return false;
    const auto tag = Load<uint32_t>(bytes.data() + kFirstTag);
    return !bytes.starts_with(kGcovMagic) || tag == kGcovNamesTag ||
           tag == kGcovSummaryTag;
  }

  // Both sections are optional, and hold no samples.
  void ReadTrailer() {
    // A file with timestamps that is cut short must not pass for one without.
    if (cursor_.at_end() && timestamps_) return;
    ReadSectionStart(kGcovModulesTag, "the module groups");
    if (cursor_.U32("the module groups") != 0) {
      Warning(
          "skipped the module groups, which only Google's branch of GCC 4 "
          "used");
      cursor_.Take(cursor_.left(), "the module groups");
      return;
    }
    if (cursor_.at_end()) return;
    // An empty one may be a single word.
    const bool is_short =
        ReadSectionStart(kGcovWorkingSetTag, "the working set") <= 4 &&
        cursor_.left() == 4;
    cursor_.Take(is_short ? 4 : kGcovWorkingSets * 12, "the working set");
  }

  // Writers repeat a function for each of its aliases. Those count once.
  absl::StatusOr<SourcePtr> WithoutAliases() const {
    std::vector<uint32_t> uses(pool_->size());
    for (size_t i = 0; i < list_->size(); ++i)
      ++uses[Index(list_->key(i).name)];
    std::map<NameId, std::set<std::vector<uint64_t>>> bodies;
    std::vector<uint32_t> kept;
    FunctionTree tree;
    for (uint32_t i = 0; i < list_->size(); ++i) {
      if (const NameId name = list_->key(i).name; uses[Index(name)] > 1) {
        RETURN_IF_ERROR(list_->Decode(i, tree));
        std::vector<uint64_t> words = BodyWords(tree);
        words.push_back(tree.head);
        if (!bodies[name].insert(std::move(words)).second) continue;
      }
      kept.push_back(i);
    }
    std::erase_if(bodies, [](const auto& of) { return of.second.size() == 1; });
    if (!bodies.empty()) {
      Warning("added up the different bodies of functions that are repeated (",
              bodies.size(), ", such as ",
              Quote(NameIn(pool_->Get(bodies.begin()->first).text())),
              "); a compiler would not");
    }
    if (kept.size() == list_->size()) return list_;
    return ViewSubset(list_, std::move(kept));
  }

  // AddUpRepeats(), whose warnings would show keys.
  absl::StatusOr<SourcePtr> AddUp(SourcePtr functions) const {
    if (!has_namesakes_)
      return AddUpRepeats({std::move(functions)}, input_, options_.warn);
    bool saturated = false;
    ASSIGN_OR_RETURN(SourcePtr sum,
                     AddUpRepeats({std::move(functions)}, input_,
                                  [&](std::string_view) { saturated = true; }));
    if (saturated) {
      RETURN_IF_ERROR(ReportLoss(options_.warn, input_.name(), ": ",
                                 Describe(MergeProblem::kSaturated)));
    }
    return sum;
  }

  absl::StatusOr<ProfileData> WithNamesakesAddedUp(ProfileData data) {
    // A summary that is true of the file would be false of the sums.
    if (std::optional<Summary>& stored = data.properties.summary) {
      ASSIGN_OR_RETURN(const Summary actual,
                       ComputeSummary(data.functions, {}));
      if (*stored == actual) stored.reset();
    }
    return AddUpNamesakes(data.functions, std::move(details_),
                          std::move(data.properties));
  }

  const Input& input_;
  const ReadOptions& options_;
  bool timestamps_;
  Cursor cursor_;
  uint32_t version_ = 0;
  std::shared_ptr<NamePool> pool_ = std::make_shared<NamePool>();
  std::shared_ptr<TreeList> list_;
  std::vector<FileName> names_;
  GcovDetails details_;
  bool has_namesakes_ = false;  // If so, the pool holds keys.

  FunctionTree tree_;
  TreeBuilder builder_;
  bool saturated_ = false;
};

}  // namespace

absl::StatusOr<ProfileData> ReadGcov(const InputPtr& input,
                                     const ReadOptions& options,
                                     FileInfo& info) {
  std::vector<std::string> warnings;
  ReadOptions held = options;
  held.warn = RelayTo(options.warn, [&](std::string_view text) {
    warnings.emplace_back(text);
  });
  absl::StatusOr<ProfileData> data =
      GcovReader(*input, held, /*timestamps=*/true).Read(info);
  if (!data.ok() && !absl::IsResourceExhausted(data.status()) &&
      !IsRefusedLoss(data.status()) && info.version == 3) {
    warnings.clear();
    absl::StatusOr<ProfileData> older =
        GcovReader(*input, held, /*timestamps=*/false).Read(info);
    if (!older.ok() && !IsRefusedLoss(older.status()) &&
        !IsTrailingBytes(older.status()))
      return data;
    data = std::move(older);
  }
  for (const std::string& text : warnings) Warn(options.warn, text);
  return data;
}

}  // namespace slimprof::internal
