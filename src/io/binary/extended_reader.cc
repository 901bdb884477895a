#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "io/binary/binary_source.h"
#include "io/binary/file_names.h"
#include "io/binary/sections.h"
#include "io/decimal_guids.h"
#include "io/readers.h"
#include "names/name_merge.h"
#include "names/name_pool.h"

namespace slimprof::internal {
namespace {

using enum SectionType;

// Writers make one. Each further one costs a pass over all the names.
constexpr size_t kMaxContextTables = 16;

// Reads the file's contexts into `trie`, and returns their ids. They come
// sorted, so most frames repeat those of the context before and need no lookup.
absl::StatusOr<std::vector<ContextId>> ReadContextTable(Cursor& cursor,
                                                        const NameTable& names,
                                                        ContextTrie& trie) {
  std::vector<ContextId> ids(cursor.UlebCount("the number of contexts", 4));
  trie.Reserve(ids.size());
  const size_t name_count = names.size();
  const bool ordered = names.ordered();
  std::vector<std::pair<ContextTrie::Vertex, ContextId>> path;
  std::string scratch;
  for (ContextId& id : ids) {
    const size_t start = cursor.position();
    const size_t frames =
        cursor.Uleb("a context's number of frames", kMaxContextFrames);
    if (frames == 0) cursor.Fail(start, "a context has no frames");
    if (path.size() < frames) path.resize(frames);
    LineLocation where;
    for (size_t i = 0; i < frames; ++i) {
      const ContextTrie::Vertex vertex{
          id, ToNameId(cursor.UlebIndex("a frame's name", name_count)), where};
      where.line =
          static_cast<uint32_t>(cursor.Uleb("a line offset", kMaxLineOffset));
      where.discriminator = cursor.Uleb32("a discriminator");
      if (vertex != path[i].first && cursor.ok()) {
        ContextTrie::Vertex unique = vertex;
        // The table may hold a name twice, and the trie compares ids.
        if (!ordered)
          unique.name = *names.Find(names.Get(vertex.name, scratch));
        path[i].first = vertex;
        ASSIGN_OR_RETURN(path[i].second, trie.Intern(unique));
      }
      id = path[i].second;
    }
    RETURN_IF_ERROR(cursor.status());
    if (where != LineLocation{}) {
      ASSIGN_OR_RETURN(id, trie.Intern({id, kNoName, where}));
    }
  }
  trie.ShrinkToFit();
  return ids;
}

// Takes the sections in header order. A new name or context table ends one
// source of functions and begins another.
class ExtendedReader {
 public:
  ExtendedReader(const InputPtr& input, const ReadOptions& options)
      : input_(input), options_(options) {}

  absl::StatusOr<ProfileData> Read(const std::vector<SectionHeader>& headers) {
    const auto has = [&](SectionType role) {
      return std::ranges::any_of(headers, [role](const SectionHeader& header) {
        return RoleOf(header.type) == role;
      });
    };
    if (!has(kProfile)) {
      return Error("the section header lists ",
                   has(kOffsetTable) ? "an offset table but " : "",
                   "no profile section of a type that is known");
    }
    for (const SectionHeader& header : headers) {
      if (header.type == kSummary && header.size > 0) ReadFlags(header.flags);
    }
    encoding_.discriminator_mask = DiscriminatorMask(
        properties_.flags.flow_sensitive, options_.discriminator_pass);
    for (const SectionHeader& header : headers)
      RETURN_IF_ERROR(ReadSection(header));
    Source();
    EndSource();
    ProfileData data{sources_.front()};
    if (sources_.size() > 1 || repeats_) {
      ASSIGN_OR_RETURN(data.functions,
                       AddUpRepeats(sources_, *input_, options_.warn));
    }
    RETURN_IF_ERROR(UniteSymbolLists());
    data.properties = std::move(properties_);
    return data;
  }

 private:
  absl::Status Error(const auto&... cause) const {
    return DataLoss(input_->name(), ": ", cause...);
  }

  void ReadFlags(uint64_t bits) {
    ProfileFlags& flags = properties_.flags;
    flags.partial |= (bits & kFlagPartial) != 0;
    flags.context_sensitive |= (bits & kFlagContext) != 0;
    flags.flow_sensitive |= (bits & kFlagFlowSensitive) != 0;
    flags.preinlined |= (bits & kFlagPreinlined) != 0;
    encoding_.has_vtables |= (bits & kFlagVtables) != 0;
  }

  absl::Status ReadSection(const SectionHeader& header) {
    if (header.size == 0 && RoleOf(header.type) != kProfile)
      return absl::OkStatus();
    if (!IsKnown(header.type)) {
      Warn(options_.warn, input_->name(), ": byte ", header.offset,
           ": skipped a section of unknown type ",
           static_cast<uint64_t>(header.type));
      return absl::OkStatus();
    }
    if (options_.skip_flat && (header.flags & kFlagFlat) != 0)
      return absl::OkStatus();
    ASSIGN_OR_RETURN(SectionBytes section, OpenSection(input_, header));
    if (RoleOf(header.type) == kOffsetTable) {
      offset_flags_ = header.flags;
      offset_table_ = std::move(section);
      return absl::OkStatus();
    }
    if (header.type == kNameTable || header.type == kContextTable) {
      EndSource();
      context_tables_ = header.type == kNameTable ? 0 : context_tables_ + 1;
    }
    if (context_tables_ > kMaxContextTables) {
      return Error(
          "byte ", header.offset,
          ": more context tables share a name table than the limit of ",
          kMaxContextTables);
    }
    if (section.region.inflated && header.type != kContextTable) {
      inflated_.push_back(section.owner);
    }
    if (RoleOf(header.type) == kProfile)
      return ReadFunctions({section.region, header.type == kCompositeProfile});
    if (header.type == kMetadata)
      return ReadMetadata(section.region, header.flags);

    Cursor cursor(section.region);
    if (header.type == kSummary) {
      properties_.summary = ReadSummary(cursor);
    } else if (header.type == kNameTable) {
      ReadNames(cursor, section.owner, header.flags);
    } else if (header.type == kSymbolList &&
               (header.flags & kFlagMd5Symbols) != 0) {
      const size_t count = cursor.left() / sizeof(Guid);
      symbol_lists_.push_back(ReadGuids(cursor, section.owner,
                                        std::min(count, options_.max_symbols)));
      if (count > options_.max_symbols) return cursor.status("the symbol list");
    } else if (header.type == kSymbolList) {
      symbol_lists_.push_back(
          ReadSymbolList(cursor, section.owner, options_.max_symbols));
      return cursor.status("the symbol list");
    } else {
      auto trie = std::make_shared<ContextTrie>();
      ASSIGN_OR_RETURN(encoding_.context_ids,
                       ReadContextTable(cursor, *names_, *trie));
      contexts_ = std::move(trie);
    }
    cursor.ExpectEnd("the contents of a section");
    return cursor.status();
  }

  void ReadNames(Cursor& cursor, const InputPtr& owner, uint64_t bits) {
    const bool md5 = (bits & (kFlagMd5 | kFlagFixedMd5)) != 0;
    indexed_counts_.reset();
    if ((bits & kFlagIndexedNames) != 0) {
      // Lookups go by hash, so the order within each array does not matter.
      auto& counts = indexed_counts_.emplace();
      for (size_t& count : counts)
        count = cursor.UlebCount("the number of names", sizeof(Guid));
      names_ = ReadGuids(cursor, owner, counts[0] + counts[1] + counts[2]);
    } else if ((bits & kFlagFixedMd5) != 0) {
      names_ = ReadFixedGuidTable(cursor, owner);
    } else {
      names_ = md5 ? ReadUlebGuidTable(cursor) : ReadStringTable(cursor, owner);
    }
    contexts_ = std::make_shared<ContextTrie>();
    encoding_.context_ids.clear();
    properties_.flags.md5_names |= md5;
    properties_.flags.unique_suffixes |= (bits & kFlagUnique) != 0;
    properties_.hashed_unique_suffixes |= md5 && (bits & kFlagUnique) != 0;
  }

  absl::Status ReadFunctions(const BinarySource::Bodies& bodies) {
    RETURN_IF_ERROR(FindFunctions(bodies));
    if (!bodies.composite || !options_.needed_functions.empty())
      return absl::OkStatus();
    if (const size_t unknown = Source().CountUnknownBlocks(bodies.region)) {
      Warn(options_.warn, input_->name(), ": byte ", bodies.region.offset,
           ": skipped blocks of unknown types, ", unknown, " in all");
    }
    return absl::OkStatus();
  }

  // Such a table belongs to the first or the second array of the names.
  absl::Status FindByIndex(const BinarySource::Bodies& bodies, Cursor table) {
    const bool flat = (offset_flags_ & kFlagFlat) != 0;
    if (!indexed_counts_ || properties_.flags.context_sensitive) {
      table.Fail(0,
                 "an indexed offset table needs an indexed name table, and no "
                 "contexts");
    } else if (const size_t names = (*indexed_counts_)[flat ? 1 : 0];
               table.left() != names * sizeof(uint32_t)) {
      table.Fail(0, "the offset table has ", table.left(), " bytes for ", names,
                 " names");
    } else {
      return Source().ScanIndexedTable(bodies, table,
                                       flat ? (*indexed_counts_)[0] : 0);
    }
    return table.status();
  }

  absl::Status FindFunctions(const BinarySource::Bodies& bodies) {
    const std::optional<SectionBytes> table = std::exchange(offset_table_, {});
    if (!table) return Source().Scan(bodies, options_.needed_functions.empty());
    if ((offset_flags_ & kFlagIndexedOffsets) != 0)
      return FindByIndex(bodies, Cursor(table->region));
    // Without a stored summary, one has to be computed from all the functions.
    if (!options_.needed_functions.empty() && properties_.summary &&
        !HasDecimalGuids(*names_) &&
        Source().ScanTableFor(options_.needed_functions, bodies,
                              Cursor(table->region))) {
      return absl::OkStatus();
    }
    return Source().ScanTable(bodies, Cursor(table->region), 0);
  }

  absl::Status ReadMetadata(const Region& region, uint64_t bits) {
    const MetadataLayout layout{
        .checksums = (bits & kFlagProbe) != 0,
        .attributes = (bits & kFlagAttributes) != 0,
        .inlinees = !properties_.flags.context_sensitive};
    properties_.flags.probe_based |= layout.checksums;
    ASSIGN_OR_RETURN(const size_t strays, Source().AddMetadata(region, layout));
    if (strays > 0 && !options_.skip_flat &&
        options_.needed_functions.empty()) {
      Warn(options_.warn, input_->name(), ": byte ", region.offset,
           ": skipped the metadata of ", strays,
           " functions that the file does not have");
    }
    return absl::OkStatus();
  }

  BinarySource& Source() {
    if (source_ == nullptr) {
      source_ = std::make_shared<BinarySource>(
          input_,
          Tables{names_,
                 properties_.flags.context_sensitive ? contexts_ : nullptr},
          encoding_);
    }
    return *source_;
  }

  void EndSource() {
    if (source_ == nullptr) return;
    for (InputPtr& bytes : std::exchange(inflated_, {}))
      source_->Keep(std::move(bytes));
    source_->EndMetadata();
    repeats_ = repeats_ || source_->HasRepeats();
    sources_.push_back(std::exchange(source_, nullptr));
  }

  absl::Status UniteSymbolLists() {
    if (symbol_lists_.size() == 1 && symbol_lists_[0]->ordered()) {
      properties_.symbols = symbol_lists_[0];
    } else if (!symbol_lists_.empty()) {
      ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables(symbol_lists_));
      properties_.symbols = std::move(merged.names);
    }
    if (options_.max_symbols == 0) properties_.symbols = nullptr;
    return absl::OkStatus();
  }

  const InputPtr& input_;
  const ReadOptions& options_;
  ProfileProperties properties_;
  BinarySource::Encoding encoding_;
  NameTablePtr names_ = std::make_shared<NamePool>();
  std::shared_ptr<const ContextTrie> contexts_ =
      std::make_shared<ContextTrie>();
  std::optional<SectionBytes> offset_table_;  // For the next profile section.
  uint64_t offset_flags_ = 0;
  // The sizes of the three arrays of an indexed name table.
  std::optional<std::array<size_t, 3>> indexed_counts_;
  std::vector<InputPtr> inflated_;
  std::vector<NameTablePtr> symbol_lists_;
  std::shared_ptr<BinarySource> source_;
  std::vector<SourcePtr> sources_;
  size_t context_tables_ = 0;  // Since the last name table.
  bool repeats_ = false;
};

}  // namespace

absl::StatusOr<ProfileData> ReadExtendedBinary(const InputPtr& input,
                                               const ReadOptions& options,
                                               FileInfo& info) {
  ASSIGN_OR_RETURN(const std::vector<SectionHeader> headers,
                   ReadSectionHeaders(*input, info));
  uint64_t end = info.header_size;
  for (const SectionHeader& header : headers) {
    if (header.size > 0) end = std::max(end, header.offset + header.size);
  }
  // Damage in a section or its header is the better explanation.
  ASSIGN_OR_RETURN(ProfileData data,
                   ExtendedReader(input, options).Read(headers));
  if (end < info.size) return TrailingBytes(*input, end);
  return data;
}

}  // namespace slimprof::internal
