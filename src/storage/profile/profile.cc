#include "slimprof/profile.h"

#include <utility>
#include <vector>

#include "base/errors.h"
#include "names/name_merge.h"
#include "names/name_pool.h"
#include "storage/profile/packed_functions.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/symbol_list.h"

namespace slimprof {
namespace internal {

ProfileData DataOf(const Profile& profile) {
  const ProfileAccess::State& state = ProfileAccess::StateOf(profile);
  return {SourceOf(state.storage), state.properties};
}

absl::StatusOr<Profile> MakeProfile(ProfileData data, Backend backend,
                                    const BuildOptions& options) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    ASSIGN_OR_RETURN(
        std::shared_ptr<Storage> storage,
        ProfileAccess::BuilderOf(backend)(data.functions, options));
    auto& symbols = data.properties.symbols;
    if (symbols != nullptr && !storage->keeps_source()) {
      ASSIGN_OR_RETURN(MergedNames packed, MergeNameTables({&symbols, 1}));
      symbols = std::move(packed.names);
    }
    return ProfileAccess::Wrap(std::make_unique<ProfileAccess::State>(
        backend, std::move(storage), std::move(data.properties)));
  });
}

absl::StatusOr<SourcePtr> LoadInto(Backend backend, const SourcePtr& source,
                                   const BuildOptions& options) {
  ASSIGN_OR_RETURN(const auto storage,
                   ProfileAccess::BuilderOf(backend)(source, options));
  return SourceOf(storage);
}

SourcePtr EmptySource(bool with_contexts,
                      std::shared_ptr<const NameTable> names) {
  return std::make_shared<PackedSource>(
      Tables{names != nullptr ? std::move(names) : std::make_shared<NamePool>(),
             with_contexts ? std::make_shared<ContextTrie>() : nullptr},
      std::make_shared<PackedFunctions>(NameBits(kMaxIds)));
}

}  // namespace internal

namespace {

Profile::Found OpenIfFound(const internal::Storage& storage,
                           std::optional<size_t> function) {
  if (!function) return std::optional<FunctionSamples>();
  ASSIGN_OR_RETURN(const FunctionSamples samples, storage.Open(*function));
  return std::optional(samples);
}

}  // namespace

Profile::Profile(std::unique_ptr<State> state) : state_(std::move(state)) {}
Profile::Profile(Profile&&) noexcept = default;
Profile& Profile::operator=(Profile&&) noexcept = default;
Profile::~Profile() = default;

absl::StatusOr<Profile> Profile::Create(Backend backend, ProfileFlags flags) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    return internal::MakeProfile(
        {internal::EmptySource(flags.context_sensitive), {flags}}, backend);
  });
}

absl::StatusOr<Profile> Profile::ConvertTo(Backend backend, int threads) const {
  return internal::MakeProfile(internal::DataOf(*this), backend, {{threads}});
}

Backend Profile::backend() const { return state_->backend; }

const ProfileFlags& Profile::flags() const { return state_->properties.flags; }

absl::Status Profile::SetFlags(ProfileFlags flags) {
  if (flags.context_sensitive != this->flags().context_sensitive) {
    if (size() > 0) {
      return internal::FailedPrecondition(
          "only an empty profile can become context-sensitive, or cease to be");
    }
    ASSIGN_OR_RETURN(const Profile empty, Create(backend(), flags));
    state_->storage = empty.state_->storage;
  }
  state_->properties.flags = flags;
  return absl::OkStatus();
}

size_t Profile::size() const { return state_->storage->source().size(); }

absl::StatusOr<Summary> Profile::GetSummary(
    const SummaryOptions& options) const {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Summary> {
    if (!options.cutoffs.empty()) return ComputeSummary(options);
    if (state_->properties.summary) return *state_->properties.summary;
    if (!state_->storage->source().frozen() || !options.contextless)
      return ComputeSummary(options);
    if (const Summary* known = state_->computed_summary.Peek()) return *known;
    ASSIGN_OR_RETURN(Summary summary, ComputeSummary(options));
    return state_->computed_summary.Get([&] { return std::move(summary); });
  });
}

absl::StatusOr<Summary> Profile::ComputeSummary(
    const SummaryOptions& options) const {
  return internal::CatchOutOfMemory([&] {
    return internal::ComputeSummary(SourceOf(state_->storage), options);
  });
}

Profile::Found Profile::Find(NameRef function) const {
  return internal::CatchOutOfMemory([&]() -> Profile::Found {
    const internal::Storage& storage = *state_->storage;
    RETURN_IF_ERROR(storage.CheckFile());
    return OpenIfFound(storage, storage.source().FindName(function));
  });
}

Profile::Found Profile::Find(absl::Span<const Frame> context) const {
  return internal::CatchOutOfMemory([&]() -> Profile::Found {
    const std::optional<Context> vertex = FindContext(context);
    if (!vertex) return std::optional<FunctionSamples>();
    return Find(*vertex);
  });
}

Profile::Found Profile::Find(Context context) const {
  const internal::Storage& storage = *state_->storage;
  if (context.source_ != &storage.source()) {
    return internal::InvalidArgument("the context is of another profile");
  }
  return internal::CatchOutOfMemory([&]() -> Profile::Found {
    RETURN_IF_ERROR(storage.CheckFile());
    return OpenIfFound(storage, storage.source().FindContext(context.id_));
  });
}

std::optional<Context> Profile::FindContext(
    absl::Span<const Frame> context) const {
  const internal::FunctionSource& source = state_->storage->source();
  const internal::ContextTrie* trie = source.contexts();
  if (trie == nullptr || context.empty()) return std::nullopt;
  std::optional<internal::ContextId> id = internal::kNoContext;
  LineLocation call_site;
  for (const Frame& frame : context) {
    const auto name = source.names().Find(frame.function);
    id = name ? trie->Find({*id, *name, call_site}) : std::nullopt;
    if (!id) return std::nullopt;
    call_site = frame.call_site;
  }
  if (call_site != LineLocation{}) {
    id = trie->Find({*id, internal::kNoName, call_site});
  }
  if (!id) return std::nullopt;
  return Context(&source, *id);
}

absl::Status Profile::ForEachFunction(FunctionVisitor visit) const {
  return internal::CatchOutOfMemory([&] {
    const internal::Storage& storage = *state_->storage;
    RETURN_IF_ERROR(storage.source().CheckUnchanged());
    for (const uint32_t function : internal::KeyOrder(storage.source())) {
      RETURN_IF_ERROR(storage.CheckFile());
      ASSIGN_OR_RETURN(const FunctionSamples samples, storage.Open(function));
      visit(samples);
    }
    return absl::OkStatus();
  });
}

absl::Status Profile::ForEachContextOf(NameRef function,
                                       FunctionVisitor visit) const {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    const internal::FunctionSource& source = state_->storage->source();
    if (source.contexts() == nullptr) return absl::OkStatus();
    const auto name = source.names().Find(function);
    if (!name) return absl::OkStatus();
    for (const auto id : source.contexts()->EndingIn(*name, source.names())) {
      ASSIGN_OR_RETURN(const auto samples, Find(Context(&source, id)));
      if (samples) visit(*samples);
    }
    return absl::OkStatus();
  });
}

void Profile::ForEachName(
    absl::FunctionRef<void(Name, bool is_function)> visit) const {
  const internal::FunctionSource& source = state_->storage->source();
  const internal::NameTable& names = source.names();
  std::vector<bool> is_key(names.size());
  for (size_t i = 0; i < source.size(); ++i)
    is_key[Index(source.key(i).name)] = true;
  const std::vector<internal::NameId> ids = names.SortedIds();
  bool is_function = false;
  for (size_t i = 0; i < ids.size(); ++i) {
    is_function = is_function || is_key[Index(ids[i])];
    // A file's table may hold a name twice.
    if (i + 1 == ids.size() || names.Compare(ids[i], ids[i + 1]) != 0)
      visit(Name(&names, ids[i]), std::exchange(is_function, false));
  }
}

size_t Profile::symbol_count() const {
  const auto& symbols = state_->properties.symbols;
  return symbols == nullptr ? 0 : symbols->size();
}

bool Profile::HasSymbol(std::string_view symbol) const {
  return symbol_count() > 0 && state_->properties.symbols->Find(symbol);
}

void Profile::ForEachSymbol(
    absl::FunctionRef<void(std::string_view)> visit) const {
  if (symbol_count() == 0) return;
  for (const auto [id, name] :
       internal::NameReader(*state_->properties.symbols))
    name.has_text() ? visit(name.text())
                    : visit(state_->properties.symbols->ToString(id));
}

absl::Status Profile::AddSymbols(absl::Span<const std::string_view> symbols) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    if (symbols.empty()) return absl::OkStatus();
    const auto added = std::make_shared<internal::NamePool>();
    for (const std::string_view symbol : symbols) {
      RETURN_IF_ERROR(added->Intern(symbol).status());
    }
    ASSIGN_OR_RETURN(state_->properties.symbols,
                     internal::UniteSymbols(state_->properties.symbols, added));
    return absl::OkStatus();
  });
}

void Profile::ClearSymbols() { state_->properties.symbols = nullptr; }

MemoryUsage Profile::GetMemoryUsage() const {
  MemoryUsage usage;
  state_->storage->AddMemoryUsage(usage);
  if (symbol_count() > 0)
    usage.names += state_->properties.symbols->HeapBytes();
  return usage;
}

}  // namespace slimprof
