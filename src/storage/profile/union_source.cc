#include "storage/profile/union_source.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "base/memory.h"
#include "names/name_pool.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

// Terms are decoded until they hold this many entries, or half of the sum so
// far, and then added at once. That bounds memory and keeps the time linear.
constexpr size_t kBatchEntries = size_t{1} << 16U;
// The most that a thread keeps from one sum for the next.
constexpr size_t kSpareTrees = 64;
constexpr size_t kSpareEntries = size_t{1} << 13U;

// Replaces `names` with their new spellings, and returns the way there.
absl::StatusOr<NameMap> Rename(const UnionOptions& options,
                               std::shared_ptr<const NameTable>& names) {
  NameReader reader(*names);
  size_t kept = 0;
  while (kept < names->size() && !options.rename(reader.Get(ToNameId(kept))))
    ++kept;
  if (kept == names->size()) return NameMap{};

  auto renamed = std::make_shared<NamePool>();
  NameMap map{.keeps_order = false};
  for (const auto [id, name] : reader) {
    ASSIGN_OR_RETURN(map.ids.emplace_back(),
                     renamed->Intern(options.rename(name).value_or(name)));
  }
  names = std::move(renamed);
  return map;
}

absl::StatusOr<MergedNames> UniteNames(const std::vector<UnionInput>& inputs,
                                       const UnionOptions& options) {
  std::vector<std::shared_ptr<const NameTable>> tables;
  std::vector<NameMap> renames(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    RETURN_IF_ERROR(inputs[i].source->CheckUnchanged());
    tables.push_back(inputs[i].source->tables().names);
    if (options.rename) {
      ASSIGN_OR_RETURN(renames[i], Rename(options, tables.back()));
    }
  }
  ASSIGN_OR_RETURN(MergedNames merged,
                   MergeNameTables(tables, options.threads));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (renames[i].ids.empty()) continue;
    for (NameId& id : renames[i].ids) id = merged.maps[i](id);
    merged.maps[i] = std::move(renames[i]);
  }
  return merged;
}

void Add(UnionSource::Notice& notice, MergeProblem problem, uint64_t samples) {
  if (notice.problem == MergeProblem::kNone) notice.problem = problem;
  notice.samples_left_out = SaturatingAdd(notice.samples_left_out, samples);
}

}  // namespace

std::string ProblemMessage(std::string_view input, const FunctionSource& source,
                           FunctionKey key, MergeProblem problem,
                           uint64_t samples_left_out) {
  return Cat(input, input.empty() ? "" : ": ",
             Printable(source.KeyToString(key)), ": ", Describe(problem),
             samples_left_out == 0 ? ""
                                   : Cat("; left out ", samples_left_out,
                                         " samples with another checksum"));
}

UnionSource::UnionSource(Tables tables, Collision collision)
    : FunctionSource(std::move(tables)),
      collision_(collision),
      samples_decide_(collision == Collision::kHottest ||
                      collision == Collision::kFold) {}

absl::StatusOr<std::shared_ptr<UnionSource>> UnionSource::Create(
    std::vector<UnionInput> inputs, const UnionOptions& options) {
  ASSIGN_OR_RETURN(MergedNames merged, UniteNames(inputs, options));
  const bool by_context =
      !options.drop_contexts && std::ranges::any_of(inputs, [](const auto& in) {
        return in.source->contexts() != nullptr;
      });
  const auto trie = by_context ? std::make_shared<ContextTrie>() : nullptr;
  std::shared_ptr<UnionSource> sum(
      new UnionSource({std::move(merged.names), trie}, options.collision));

  std::vector<uint32_t> term_keys;  // By input, then function.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const FunctionSource& source = *inputs[i].source;
    const NameMap& names = merged.maps[i];
    std::vector<ContextId> contexts;
    if (by_context && source.size() > 0) {
      ASSIGN_OR_RETURN(contexts,
                       trie->InternAll(*source.contexts(), names.ids));
    }
    for (size_t function = 0; function < source.size(); ++function) {
      const FunctionKey key = source.key(function);
      term_keys.push_back(by_context ? Index(contexts[Index(key.context)])
                                     : Index(names(key.name)));
    }
    sum->samples_decide_ |= inputs[i].rank != 0;
    sum->inputs_.push_back({std::move(inputs[i].source), inputs[i].weight,
                            inputs[i].rank, std::move(merged.maps[i])});
  }
  if (term_keys.size() > kMaxIds) return OutOfIds("functions");
  if (by_context) trie->ShrinkToFit();
  sum->GroupTerms(term_keys, by_context ? trie->size() : sum->names().size());
  return sum;
}

void UnionSource::GroupTerms(const std::vector<uint32_t>& term_keys,
                             size_t key_count) {
  std::vector<uint32_t> next_term(key_count);
  for (const uint32_t key : term_keys) ++next_term[key];
  const size_t functions = key_count - std::ranges::count(next_term, 0);
  keys_.reserve(functions);
  first_term_.reserve(functions + 1);
  first_term_.push_back(0);
  for (uint32_t key = 0; key < key_count; ++key) {
    if (next_term[key] == 0) continue;
    keys_.push_back(key);
    const uint32_t first = first_term_.back();
    first_term_.push_back(first + std::exchange(next_term[key], first));
  }
  terms_.resize(term_keys.size());
  auto key = term_keys.begin();
  for (uint32_t input = 0; input < inputs_.size(); ++input) {
    const size_t count = inputs_[input].source->size();
    for (uint32_t function = 0; function < count; ++function) {
      terms_[next_term[*key++]++] = {input, function};
    }
  }
}

FunctionKey UnionSource::key(size_t function) const {
  if (contexts() == nullptr) return {ToNameId(keys_[function])};
  return contexts()->Key(ToContextId(keys_[function]));
}

// Functions are mostly decoded in order, and so then are their terms.
void UnionSource::PrefetchFrom(const Term* term) const {
  constexpr size_t kBatch = 16;
  const size_t first = term - terms_.data();
  if (first % kBatch != 0) return;
  const size_t end = std::min(first + kBatch, terms_.size());
  std::array<uint32_t, kBatch> functions;
  for (size_t i = first; i < end;) {
    const uint32_t input = terms_[i].input;
    size_t count = 0;
    for (; i < end && terms_[i].input == input; ++i)
      functions[count++] = terms_[i].function;
    inputs_[input].source->Prefetch({functions.data(), count});
  }
}

absl::Status UnionSource::DecodeTerm(const Term& term, FunctionTree& tree,
                                     Problems& problems) const {
  PrefetchFrom(&term);
  const Input& input = inputs_[term.input];
  RETURN_IF_ERROR(input.source->Decode(term.function, tree));
  tree.MapNames(input.names.ids);
  if (input.names.keeps_order) return absl::OkStatus();
  const MergeProblem problem = Canonicalize(tree, names(), collision_);
  if (problem != MergeProblem::kNone) Add(problems[term.input], problem, 0);
  return absl::OkStatus();
}

absl::Status UnionSource::Decode(size_t function, FunctionTree& tree) const {
  Problems problems;
  RETURN_IF_ERROR(AddTerms(TermsOf(function), kBatchEntries, tree, problems));
  // Only a batch of all the terms can tell which checksum is the hottest.
  if (!problems.empty() && samples_decide_) {
    problems.clear();
    RETURN_IF_ERROR(
        AddTerms(TermsOf(function), kMaxTreeEntries, tree, problems));
  }
  Note(function, problems);
  return absl::OkStatus();
}

absl::Status UnionSource::AddTerms(std::span<const Term> terms,
                                   size_t batch_entries, FunctionTree& tree,
                                   Problems& problems) const {
  if (terms.size() == 1 && inputs_[terms[0].input].weight == 1) {
    return DecodeTerm(terms[0], tree, problems);
  }
  decltype(spare_) taken;
  if (const std::scoped_lock lock(spare_mutex_); !spare_.empty())
    taken.splice(taken.end(), spare_, spare_.begin());
  std::deque<FunctionTree>& trees =
      taken.empty() ? taken.emplace_back() : taken.front();
  std::vector<MergeTerm> batch;
  batch.reserve(std::min<size_t>(terms.size(), kSpareTrees));
  for (size_t next = 0; next < terms.size();) {
    batch.clear();
    size_t entries = 0;
    if (next > 0) {
      std::swap(tree, trees.front());
      batch.push_back({&trees.front()});
      entries = trees.front().EntryCount();
    }
    const size_t carried = batch.size();
    const size_t first = next;
    const size_t limit = entries + std::max(batch_entries, entries / 2);
    for (; next < terms.size() && entries < limit; ++next) {
      if (trees.size() == batch.size()) trees.emplace_back();
      FunctionTree& term = trees[batch.size()];
      RETURN_IF_ERROR(DecodeTerm(terms[next], term, problems));
      const Input& input = inputs_[terms[next].input];
      batch.push_back({&term, input.weight, input.rank});
      entries += term.EntryCount();
    }
    MergeTrees(batch, names(), collision_, tree);
    if (tree.EntryCount() > kMaxTreeEntries) {
      return ResourceExhausted("a function has more than ", kMaxTreeEntries,
                               " entries");
    }
    // The sum so far lost to a hotter checksum, so Decode() will start again.
    if (carried > 0 && batch[0].problem != MergeProblem::kNone) {
      Add(problems[terms[0].input], batch[0].problem, 0);
    }
    for (size_t i = first; i < next; ++i) {
      const MergeTerm& added = batch[carried + i - first];
      if (added.problem == MergeProblem::kNone) continue;
      Notice& notice = problems[terms[i].input];
      Add(notice, added.problem, added.samples_left_out);
      if (added.winner == nullptr) continue;
      const size_t winner = added.winner - batch.data();
      notice.winner =
          terms[winner < carried ? 0 : first + winner - carried].input;
    }
  }
  if (trees.size() > kSpareTrees) trees.resize(kSpareTrees);
  // Each tree would else grow to the largest term that ever had its place.
  size_t room = 0;
  for (const FunctionTree& term : trees)
    room += term.nodes.capacity() + term.records.capacity() +
            term.targets.capacity() + term.vtables.capacity();
  if (room > kSpareEntries) return absl::OkStatus();
  const std::scoped_lock lock(spare_mutex_);
  spare_.splice(spare_.end(), taken);
  return absl::OkStatus();
}

std::optional<uint32_t> UnionSource::Pack(size_t function,
                                          std::span<const NameId> name_map,
                                          NodePacker& packer) const {
  const std::span<const Term> terms = TermsOf(function);
  const Input& input = inputs_[terms[0].input];
  if (terms.size() > 1 || input.weight != 1 || !name_map.empty() ||
      input.direct == nullptr)
    return std::nullopt;
  return input.direct->Pack(terms[0].function, input.names.ids, packer);
}

absl::StatusOr<uint64_t> UnionSource::Total(size_t function) const {
  const std::span<const Term> terms = TermsOf(function);
  if (terms.size() > 1 || inputs_[terms[0].input].weight != 1) {
    return FunctionSource::Total(function);
  }
  return inputs_[terms[0].input].source->Total(terms[0].function);
}

absl::Status UnionSource::CheckUnchanged() const {
  for (const Input& input : inputs_)
    RETURN_IF_ERROR(input.source->CheckUnchanged());
  return absl::OkStatus();
}

bool UnionSource::frozen() const {
  return std::ranges::all_of(
      inputs_, [](const Input& input) { return input.source->frozen(); });
}

void UnionSource::AddMemoryUsage(MemoryUsage& usage) const {
  FunctionSource::AddMemoryUsage(usage);
  usage.index +=
      ((keys_.capacity() + first_term_.capacity()) * sizeof(uint32_t)) +
      AllocatedBytes(terms_);
  for (const Input& input : inputs_) {
    input.source->AddMemoryUsage(usage);
    usage.names += AllocatedBytes(input.names.ids);
  }
}

absl::StatusOr<bool> UnionSource::DecodeInput(size_t function, size_t input,
                                              FunctionTree& tree) const {
  for (const Term& term : TermsOf(function)) {
    if (term.input != input) continue;
    Problems problems;
    RETURN_IF_ERROR(DecodeTerm(term, tree, problems));
    Note(function, problems);
    return true;
  }
  return false;
}

absl::Status UnionSource::DecodeSums() const {
  FunctionTree tree;
  for (size_t function = 0; function < size(); ++function) {
    if (TermsOf(function).size() > 1) RETURN_IF_ERROR(Decode(function, tree));
  }
  return absl::OkStatus();
}

void UnionSource::Note(size_t function, const Problems& problems) const {
  for (const auto& [input, notice] : problems) {
    const std::scoped_lock lock(notices_mutex_);
    notices_[{input, function}] = {input, function, notice.problem,
                                   notice.samples_left_out, notice.winner};
  }
}

std::vector<UnionSource::Notice> UnionSource::Notices() const {
  const std::scoped_lock lock(notices_mutex_);
  std::vector<Notice> notices;
  notices.reserve(notices_.size());
  for (const auto& [place, notice] : notices_) notices.push_back(notice);
  if (notices.empty() || contexts() == nullptr) return notices;
  const std::vector<uint32_t> rank = KeyRanks(*this);
  std::ranges::sort(notices, {}, [&](const Notice& notice) {
    return std::pair(notice.input, rank[notice.function]);
  });
  return notices;
}

// Not by input, since the pieces of a file follow the number of threads.
absl::Status UnionSource::ReportLosses(std::string_view input,
                                       const WarningHandler& warn) const {
  std::map<size_t, Notice> by_function;
  for (const Notice& notice : Notices()) {
    Add(by_function[notice.function], notice.problem, notice.samples_left_out);
  }
  if (by_function.empty()) return absl::OkStatus();
  for (const uint32_t function : KeyOrder(*this)) {
    const auto found = by_function.find(function);
    if (found == by_function.end()) continue;
    RETURN_IF_ERROR(ReportLoss(
        warn, ProblemMessage(input, *this, key(function), found->second.problem,
                             found->second.samples_left_out)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<UnionSource>> AddUpContexts(
    const SourcePtr& source) {
  // In a fixed order, since the first of two equally hot checksums wins.
  return UnionSource::Create(
      {{ViewSubset(source, KeyOrder(*source))}},
      {.collision = Collision::kHottest, .drop_contexts = true});
}

}  // namespace slimprof::internal
