#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/parallel.h"
#include "file/compression/zlib_block.h"
#include "io/binary/node_encoder.h"
#include "io/write_job.h"

namespace slimprof::internal {
namespace {

using enum SectionType;

absl::Status Compress(Rope& section, bool fast) {
  const uint64_t size = section.size();
  if (size == 0) return absl::OkStatus();
  Rope raw = std::exchange(section, {});
  ASSIGN_OR_RETURN(const Rope compressed,
                   fast ? DeflateFast(std::move(raw)) : Deflate(raw));
  section.AppendUleb(size, compressed.size());
  for (const ByteBuffer& piece : compressed.pieces())
    section.Append(piece.view());
  return absl::OkStatus();
}

// Lays ascending `guids` out as a search tree in which slot i has the children
// 2i+1 and 2i+2, by filling the slots in order.
void FillSearchTree(std::span<const Guid>& guids, size_t slot,
                    std::vector<Guid>& tree) {
  if (slot >= tree.size()) return;
  FillSearchTree(guids, (2 * slot) + 1, tree);
  tree[slot] = guids.front();
  guids = guids.subspan(1);
  FillSearchTree(guids, (2 * slot) + 2, tree);
}

void AppendMd5Symbols(const NameTable& symbols, Rope& out) {
  std::vector<Guid> guids;
  guids.reserve(symbols.size());
  for (const auto [id, symbol] : NameReader(symbols))
    guids.push_back(symbol.guid());
  std::ranges::sort(guids);
  guids.erase(std::ranges::unique(guids).begin(), guids.end());
  std::vector<Guid> tree(guids.size());
  std::span<const Guid> rest = guids;
  FillSearchTree(rest, 0, tree);
  for (const Guid guid : tree) out.AppendFixed(guid);
}

class ExtendedWriter {
 public:
  explicit ExtendedWriter(const WriteJob& job)
      : job_(job),
        names_(job),
        offsets_(job.order.size()),
        layout_{.checksums = job.flags().probe_based,
                .attributes =
                    job.flags().context_sensitive || job.flags().preinlined,
                .inlinees = !job.flags().context_sensitive} {}

  absl::Status Write(Output& output) {
    AddSummary();
    RETURN_IF_ERROR(AddNames());
    // The header lists an offset table before its functions; the file after.
    std::vector<size_t> header_order;
    if (job_.options.split_layout) {
      std::vector<uint32_t> order = job_.order;
      const auto flat =
          std::ranges::stable_partition(order, [&](uint32_t function) {
            return job_.survey->has_inlinees[function] != 0;
          });
      const std::span<const uint32_t> nested(order.begin(), flat.begin());
      RETURN_IF_ERROR(AddFunctions(nested, 0));
      AddOffsets(nested, 0);
      RETURN_IF_ERROR(AddFunctions(flat, kFlagFlat));
      AddOffsets(flat, kFlagFlat);
      RETURN_IF_ERROR(AddSymbols());
      header_order = {0, 1, 3, 2, 5, 4, 6, 7};
    } else {
      AddContexts();
      RETURN_IF_ERROR(AddFunctions(job_.order, 0));
      RETURN_IF_ERROR(AddSymbols());
      const bool by_context = job_.flags().context_sensitive;
      AddOffsets(by_context ? context_order_ : job_.order,
                 by_context ? kFlagOrdered : 0);
      header_order = {0, 1, 2, 5, 3, 4, 6};
    }
    RETURN_IF_ERROR(AddMetadata());
    if (job_.options.compress) {
      RETURN_IF_ERROR(RunTasks(
          {sections_.size(), job_.options.threads, /*bytes_each=*/512 << 10},
          [&](size_t, size_t i) {
            return Compress(sections_[i].bytes, job_.options.compress_fast);
          }));
    }
    RETURN_IF_ERROR(Header(header_order).WriteTo(output));
    for (const Section& section : sections_)
      RETURN_IF_ERROR(section.bytes.WriteTo(output));
    return absl::OkStatus();
  }

 private:
  struct Section {
    SectionType type;
    uint64_t flags;
    Rope bytes = {};
  };

  static uint64_t If(bool condition, uint64_t flag) {
    return condition ? flag : 0;
  }

  Section& Add(SectionType type, uint64_t flags) {
    sections_.push_back(
        {type, flags | If(job_.options.compress, kFlagCompressed)});
    return sections_.back();
  }

  uint32_t KeyOf(uint32_t function) const {
    return context_numbers_.empty() ? names_[job_.source().key(function).name]
                                    : context_numbers_[function];
  }

  void AddSummary() {
    const ProfileFlags& flags = job_.flags();
    AppendSummary(
        job_.summary,
        Add(kSummary, If(flags.partial, kFlagPartial) |
                          If(flags.context_sensitive, kFlagContext) |
                          If(flags.flow_sensitive, kFlagFlowSensitive) |
                          If(flags.preinlined, kFlagPreinlined) |
                          If(job_.writes_vtables(), kFlagVtables))
            .bytes);
  }

  absl::Status AddNames() {
    Section& section =
        Add(kNameTable, If(job_.writes_guids(), kFlagMd5 | kFlagFixedMd5));
    using enum NameNumbering::Form;
    ASSIGN_OR_RETURN(
        const bool spelled_unique,
        names_.AppendTable(job_.writes_guids() ? kFixedGuids : kStrings,
                           section.bytes));
    const bool unique =
        spelled_unique ||
        (job_.data.properties.hashed_unique_suffixes && job_.uses_guids) ||
        (job_.writes_given_summary() && job_.flags().unique_suffixes);
    section.flags |= If(unique, kFlagUnique);
    return absl::OkStatus();
  }

  void AddContexts() {
    Rope& out = Add(kContextTable, 0).bytes;
    if (job_.source().contexts() != nullptr)
      context_order_ = KeyOrder(job_.source());
    context_numbers_.resize(context_order_.size());
    out.AppendUleb(context_order_.size());
    std::vector<ContextFrame> frames;
    ByteBuffer bytes;
    for (uint32_t number = 0; number < context_order_.size(); ++number) {
      context_numbers_[context_order_[number]] = number;
      job_.source().GetFrames(context_order_[number], frames);
      char* next = PutUleb(bytes.Reserve(3 * kMaxUlebBytes * frames.size()),
                           frames.size());
      for (const auto& [name, where] : frames) {
        next = PutUleb(PutUleb(PutUleb(next, names_[name]), where.line),
                       where.discriminator);
      }
      out.Append({bytes.data(), next});
    }
  }

  bool has_metadata() const { return layout_.checksums || layout_.attributes; }

  // Metadata comes in the order of all functions, which a split layout leaves.
  absl::Status AddFunctions(std::span<const uint32_t> functions,
                            uint64_t flags) {
    const bool with_vtables = job_.writes_vtables();
    const bool with_metadata = has_metadata() && !job_.options.split_layout;
    Rope& bodies = Add(kProfile, flags).bytes;
    RETURN_IF_ERROR(job_.Encode(
        functions,
        [&](uint32_t function, FunctionTree& tree, Encoded& out) {
          const uint32_t key = KeyOf(function);
          offsets_[function] =
              EncodeFunction(tree, key, names_, with_vtables, out.bytes);
          if (with_metadata)
            EncodeMetadata(tree, key, names_, layout_, out.metadata);
        },
        [&](const Encoded& batch) {
          bodies.Append(batch.bytes.view());
          metadata_.Append(batch.metadata.view());
          return absl::OkStatus();
        }));
    uint64_t offset = 0;
    for (const uint32_t function : functions)
      offset += std::exchange(offsets_[function], offset);
    return absl::OkStatus();
  }

  void AddOffsets(std::span<const uint32_t> functions, uint64_t flags) {
    Rope& out = Add(kOffsetTable, flags).bytes;
    out.AppendUleb(functions.size());
    for (const uint32_t function : functions) {
      out.AppendUleb(KeyOf(function), offsets_[function]);
    }
  }

  absl::Status AddSymbols() {
    const bool md5 = job_.writes_md5_symbols();
    Rope& out = Add(kSymbolList, If(md5, kFlagMd5Symbols)).bytes;
    const NameTable* symbols = job_.data.properties.symbols.get();
    if (md5) AppendMd5Symbols(*symbols, out);
    if (md5 || symbols == nullptr) return absl::OkStatus();
    for (const auto [id, symbol] : NameReader(*symbols)) {
      RETURN_IF_ERROR(CheckNoNul(symbol.text()));
      out.AppendString(symbol.text());
    }
    return absl::OkStatus();
  }

  absl::Status AddMetadata() {
    Rope& out = Add(kMetadata, If(layout_.checksums, kFlagProbe) |
                                   If(layout_.attributes, kFlagAttributes))
                    .bytes;
    out = std::move(metadata_);
    if (!has_metadata() || !job_.options.split_layout) return absl::OkStatus();
    return job_.Encode(
        job_.order,
        [&](uint32_t function, FunctionTree& tree, Encoded& encoded) {
          EncodeMetadata(tree, KeyOf(function), names_, layout_,
                         encoded.metadata);
        },
        [&](const Encoded& batch) {
          out.Append(batch.metadata.view());
          return absl::OkStatus();
        });
  }

  Rope Header(const std::vector<size_t>& order) const {
    Rope header;
    header.Append(kExtendedMagic);
    header.AppendUleb(kBinaryVersion);
    header.AppendFixed(uint64_t{order.size()});
    std::vector<uint64_t> offsets = {header.size() +
                                     (order.size() * kSectionHeaderBytes)};
    for (const Section& section : sections_) {
      offsets.push_back(offsets.back() + section.bytes.size());
    }
    for (const size_t i : order) {
      const Section& section = sections_[i];
      header.AppendFixed(SectionHeader{section.type, section.flags, offsets[i],
                                       section.bytes.size()});
    }
    return header;
  }

  const WriteJob& job_;
  NameNumbering names_;
  std::deque<Section> sections_;  // In file order.
  std::vector<uint32_t> context_order_;
  // Both vectors are indexed by function number. An offset is a size until its
  // section is complete.
  std::vector<uint32_t> context_numbers_;
  std::vector<uint64_t> offsets_;
  MetadataLayout layout_;
  Rope metadata_;  // Until its section is added.
};

static_assert(sizeof(SectionHeader) == kSectionHeaderBytes);

}  // namespace

absl::Status WriteExtendedBinary(const WriteJob& job, Output& output) {
  return ExtendedWriter(job).Write(output);
}

}  // namespace slimprof::internal
