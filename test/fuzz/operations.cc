#include "fuzz/operations.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "base/losses.h"
#include "fuzz/describe.h"
#include "slimprof/backends/arena.h"
#include "slimprof/bisect.h"
#include "slimprof/compare.h"
#include "slimprof/inspect.h"
#include "slimprof/layout.h"
#include "slimprof/merge.h"
#include "slimprof/read.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"

#define INVARIANT(condition) \
  Require(static_cast<bool>(condition), __LINE__, #condition)

namespace slimprof::test {
namespace {

// An input is the operation, its options, a profile, this and another profile.
constexpr std::string_view kSeparator = "=AND=";
constexpr size_t kOptionBytes = 7;
constexpr size_t kOperations = 10;

void Require(bool holds, int line, const std::string& what) {
  if (!holds) throw std::logic_error(absl::StrCat("line ", line, ": ", what));
}

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::logic_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

bool Says(const absl::Status& status, std::string_view cause) {
  return std::string(status.message()).find(cause) != std::string::npos;
}

uint64_t Saturated(absl::uint128 sum) {
  return static_cast<uint64_t>(std::min<absl::uint128>(sum, UINT64_MAX));
}

bool IsShare(double share) { return share >= 0 && share <= 1; }

// Counted through the views, which no operation uses.
struct Tally {
  absl::uint128 samples = 0;
  size_t records = 0;
  size_t targets = 0;
  size_t inlinees = 0;
  size_t inline_depth = 0;
  size_t frames = 0;

  explicit Tally(const Profile& profile) {
    Must(profile.ForEachFunction([this](FunctionSamples function) {
      if (function.context())
        frames = std::max(frames, function.context()->depth());
      Add(function, 0);
    }));
  }

  void Add(FunctionSamples node, size_t depth) {
    inline_depth = std::max(inline_depth, depth);
    node.ForEachRecord([this](LineLocation, uint64_t count) {
      ++records;
      samples += count;
    });
    node.ForEachCallTarget([this](LineLocation, Name, uint64_t) { ++targets; });
    node.ForEachInlinee([&](LineLocation, FunctionSamples inlinee) {
      ++inlinees;
      Add(inlinee, depth + 1);
    });
  }
};

void RequireCensus(const Census& census, const Profile& profile) {
  const Tally tally(profile);
  INVARIANT(census.functions == profile.size());
  INVARIANT(census.samples == Saturated(tally.samples));
  INVARIANT(census.records == tally.records);
  INVARIANT(census.call_targets == tally.targets);
  INVARIANT(census.inlinees == tally.inlinees);
  INVARIANT(census.max_inline_depth == tally.inline_depth);
}

std::vector<FunctionSamples> FunctionsOf(const Profile& profile) {
  std::vector<FunctionSamples> functions;
  Must(profile.ForEachFunction(
      [&](FunctionSamples function) { functions.push_back(function); }));
  return functions;
}

// A function's name or context, for use with another profile.
class Key {
 public:
  explicit Key(FunctionSamples function) {
    if (!function.context()) {
      name_ = function.name().Ref(texts_.emplace_back());
      return;
    }
    texts_.reserve(function.context()->depth());  // The frames point into it.
    function.context()->ForEachFrame([this](Name name, LineLocation where) {
      frames_.push_back({name.Ref(texts_.emplace_back()), where});
    });
  }

  std::optional<FunctionSamples> Find(const Profile& profile) const {
    return Must(name_ ? profile.Find(*name_) : profile.Find(frames_));
  }
  FunctionEditor Edit(Profile& profile) const {
    return Must(name_ ? profile.Edit(*name_) : profile.Edit(frames_));
  }
  bool Erase(Profile& profile) const {
    return Must(name_ ? profile.Erase(*name_) : profile.Erase(frames_));
  }

 private:
  std::vector<std::string> texts_;
  std::optional<NameRef> name_;
  std::vector<Frame> frames_;
};

class Operations {
 public:
  Operations(std::string_view options, const Profile& a, const Profile& b)
      : options_(options),
        backend_(AllBackends()[Choose(AllBackends().size())]),
        a_(Must(a.ConvertTo(backend_))),
        b_(Must(b.ConvertTo(backend_))) {}

  void Run(size_t operation) {
    constexpr std::array<void (Operations::*)(), kOperations> kAll = {
        &Operations::Merge,  &Operations::Layout,  &Operations::Trim,
        &Operations::Select, &Operations::Extract, &Operations::Compare,
        &Operations::Rank,   &Operations::Check,   &Operations::Edit,
        &Operations::Bisect};
    (this->*kAll[operation % kOperations])();
  }

 private:
  size_t Choose(size_t choices) {
    const auto byte = static_cast<uint8_t>(options_.at(0));
    options_.remove_prefix(1);
    return byte % choices;
  }

  std::optional<size_t> ChooseLimit() {
    const size_t choice = Choose(6);
    return choice < 3 ? std::nullopt : std::optional(choice - 3);
  }

  // Up to eight of the first profile's names.
  std::vector<std::string> ChooseNames() {
    std::vector<std::string> names = {"absent"};
    size_t bits = Choose(256);
    for (const FunctionSamples function : FunctionsOf(a_)) {
      if (bits % 2 == 1 && function.name().has_text())
        names.push_back(function.name().ToString());
      bits /= 2;
    }
    return names;
  }

  bool Alike() const {
    return a_.flags().context_sensitive == b_.flags().context_sensitive &&
           a_.flags().probe_based == b_.flags().probe_based;
  }

  // Whether an operation on both profiles was refused, as it may be.
  bool Refused(const absl::Status& status) const {
    if (!status.ok() && !Alike()) return true;
    Must(status);
    INVARIANT(Alike() || a_.size() == 0 || b_.size() == 0);
    return false;
  }

  // A result can be written and read back, and every function can be found.
  static void RequireSound(const Profile& profile) {
    const std::string fault = RoundTrip(profile, {});
    Require(fault.empty(), __LINE__, fault);
    for (const FunctionSamples function : FunctionsOf(profile))
      INVARIANT(Key(function).Find(profile));
  }

  void RequireAllKept(const Profile& part,
                      std::span<const std::string> names) const {
    for (const FunctionSamples function : FunctionsOf(a_)) {
      if (!function.name().has_text() ||
          std::ranges::count(names, function.name().ToString()) == 0) {
        continue;
      }
      const auto kept = Key(function).Find(part);
      INVARIANT(kept && kept->total() == function.total());
    }
    INVARIANT(Tally(part).samples <= Tally(a_).samples);
    INVARIANT(Must(part.GetSummary()) == Must(a_.GetSummary()));
  }

  static MergeInput Input(const Profile& profile, uint64_t weight) {
    return {"input", weight, [&profile](const ReadOptions&) {
              return profile.ConvertTo(profile.backend());
            }};
  }

  void Merge() {
    const uint64_t weight = uint64_t{1} << Choose(64);
    const std::array inputs = {Input(a_, 1), Input(b_, weight)};
    MergeOptions options{.warn = warn_};
    if (Choose(2) == 1) {
      options.rename = [](std::string_view name) -> std::optional<NameRef> {
        return name.size() % 2 == 0 ? std::optional<NameRef>("main")
                                    : std::nullopt;
      };
    }
    const auto sum = MergeProfiles(inputs, backend_, options);
    if (Refused(sum.status())) return;
    INVARIANT(sum->size() <= a_.size() + b_.size());
    INVARIANT(warned_ || Tally(*sum).samples ==
                             Tally(a_).samples + (Tally(b_).samples * weight));
    INVARIANT(Must(Describe(sum)) ==
              Must(Describe(MergeProfiles(inputs, ArenaBackend(), options))));
    RequireSound(*sum);
  }

  void Layout() {
    const LayoutOptions options{.warn = warn_};
    const size_t frames = 1 + Choose(3);
    const Tally before(a_);
    const auto conserving = [&](absl::StatusOr<Profile> result) {
      Must(result.status());
      const Tally after(*result);
      INVARIANT(warned_ || after.samples == before.samples);
      INVARIANT(result->size() <= a_.size() && after.frames <= before.frames);
      RequireSound(*result);
      return after;
    };
    switch (Choose(5)) {
      case 0:
        if (a_.flags().context_sensitive) {
          INVARIANT(conserving(Flatten(a_, options)).frames == 0);
        } else {
          // Each inlinee leaves a call behind.
          const Profile flat = Must(Flatten(a_, options));
          INVARIANT(Tally(flat).inlinees == 0);
          INVARIANT(warned_ || Tally(flat).samples >= before.samples);
          RequireSound(flat);
        }
        break;
      case 1: {
        const bool duplicate = Choose(2) == 1;
        const Profile nested = Must(Nest(a_, duplicate, options));
        INVARIANT(Tally(nested).frames == 0);
        INVARIANT(duplicate || Tally(nested).samples <= before.samples);
        RequireSound(nested);
        break;
      }
      case 2:
        INVARIANT(conserving(LimitContextDepth(a_, frames, options)).frames <=
                  frames);
        break;
      case 3:
        conserving(CollapseRecursion(a_, frames, options));
        break;
      default:
        if (!a_.flags().context_sensitive) break;
        conserving(ReduceColdContexts(
            a_, {.threshold = Choose(256), .merge = true, .frames = frames},
            options));
    }
  }

  void Trim() {
    TrimOptions options{.identical_bodies = 2 * Choose(2),
                        .max_inline_depth = ChooseLimit(),
                        .max_call_targets = ChooseLimit(),
                        .top = ChooseLimit()};
    if (const auto halves = ChooseLimit())
      options.share = static_cast<double>(*halves) / 2;
    if (const auto rest = ChooseLimit()) {
      options.remove = [rest](const std::string& name) {
        return name.size() % 3 == *rest;
      };
    }
    const Trimmed trimmed = Must(TrimProfile(a_, options));
    RequireCensus(trimmed.before, a_);
    RequireCensus(trimmed.after, trimmed.profile);
    const Census& after = trimmed.after;
    INVARIANT(after.samples <= trimmed.before.samples);
    INVARIANT(after.functions + trimmed.identical_functions +
                  trimmed.named_functions + trimmed.cold_functions ==
              a_.size());
    INVARIANT(after.functions <= options.top.value_or(a_.size()));
    INVARIANT(after.max_inline_depth <=
              options.max_inline_depth.value_or(kMaxInlineDepth));
    INVARIANT(!options.max_call_targets ||
              after.call_targets <= *options.max_call_targets * after.records);
    for (const FunctionSamples function : FunctionsOf(trimmed.profile)) {
      INVARIANT(!options.remove || !options.remove(function.name().ToString()));
      INVARIANT(Key(function).Find(a_));
    }
    RequireSound(trimmed.profile);
  }

  void Select() {
    std::vector<std::string> names = ChooseNames();
    Profile part = Must(SelectFunctions(a_, {.functions = names}, backend_));
    RequireAllKept(part, names);
    const std::vector<std::string> more = ChooseNames();
    Must(SelectMoreFunctions(a_, {.functions = more}, part));
    names.insert(names.end(), more.begin(), more.end());
    RequireAllKept(part, names);
    INVARIANT(Must(Describe(part)) ==
              Must(Describe(
                  SelectFunctions(a_, {.functions = names}, ArenaBackend()))));
    RequireSound(part);
  }

  void Extract() {
    const std::vector<std::string> names = ChooseNames();
    StringOutput output;
    const size_t size =
        Must(ExtractProfile(a_, names, output, {.warn = warn_}));
    const Profile part = Must(ParseProfile(output.bytes(), "part", backend_));
    INVARIANT(part.size() == size);
    RequireAllKept(part, names);
  }

  void Compare() {
    size_t visited = 0;
    std::multiset<std::string> one_sided;
    const auto visit = [&](const FunctionOverlap& function) {
      ++visited;
      if (function.in_base != function.in_test) one_sided.insert(function.name);
      INVARIANT(IsShare(function.base_share) && IsShare(function.test_share));
      INVARIANT(IsShare(function.samples.similarity));
    };
    const auto overlap =
        CompareProfiles(a_, b_, {.hot_count = Choose(256), .visit = visit});
    if (Refused(overlap.status())) return;
    const SampleOverlap& samples = overlap->samples;
    INVARIANT(IsShare(samples.similarity));
    INVARIANT(samples.both <= std::min(samples.base, samples.test));
    INVARIANT(samples.either >= std::max(samples.base, samples.test));
    INVARIANT(samples.base_only <= samples.base);
    INVARIANT(samples.test_only <= samples.test);
    INVARIANT(overlap->functions.either == visited);
    if (a_.flags().md5_names == b_.flags().md5_names &&
        Tally(a_).samples + Tally(b_).samples <= UINT64_MAX) {
      INVARIANT(samples.base == Tally(a_).samples);
      INVARIANT(samples.test == Tally(b_).samples);
      INVARIANT(samples.both + samples.either == samples.base + samples.test);
    }

    const auto back = DiffProfiles(b_, a_);
    if (Says(back.status(), "no row for the cutoff")) return;
    Must(back.status());
    INVARIANT(std::abs(back->overlap.samples.similarity - samples.similarity) <
              1e-4);
    INVARIANT(one_sided.size() ==
              overlap->functions.either - overlap->functions.both);
    for (const auto* list : {&back->appeared, &back->vanished}) {
      for (const FunctionOverlap& function : *list)
        INVARIANT(!one_sided.extract(function.name).empty());
    }
    // These also have functions whose entry on one side is without samples.
    for (const auto* list : {&back->now_inlined, &back->no_longer_inlined}) {
      for (const FunctionOverlap& function : *list) {
        INVARIANT((function.in_base ? function.samples.test
                                    : function.samples.base) != 0);
        static_cast<void>(one_sided.extract(function.name));
      }
    }
    INVARIANT(one_sided.empty());
    const ProfileDiff same = Must(DiffProfiles(a_, a_));
    INVARIANT(same.hotter.empty() && same.colder.empty());
    INVARIANT(samples.base == 0 || same.overlap.samples.similarity == 1);
  }

  void Rank() {
    const RankOptions options{.own_samples = Choose(2) == 1,
                              .count_inlined = Choose(2) == 1};
    const Ranking ranking = Must(RankFunctions(a_, options));
    INVARIANT(std::ranges::is_sorted(ranking.rows, std::greater(),
                                     &Ranking::Row::samples));
    absl::uint128 ranked = 0;
    for (const Ranking::Row& row : ranking.rows) {
      ranked += row.samples;
      INVARIANT(
          std::ranges::count(ranking.rows, row.name, &Ranking::Row::name) == 1);
    }
    if (options.own_samples != options.count_inlined) return;
    INVARIANT(Saturated(ranked) == ranking.samples);
    if (!options.own_samples) return;
    absl::uint128 stacked = 0;
    Must(ForEachStack(
        a_, [](const Name& name) { return name.ToString(); },
        [&stacked](std::span<const std::string_view>, uint64_t samples) {
          stacked += samples;
          return absl::OkStatus();
        }));
    INVARIANT(Saturated(stacked) == ranking.samples);
  }

  static bool SummaryIsWrong(const Profile& profile) {
    const CheckReport report = Must(CheckProfile(profile, std::nullopt));
    RequireCensus(report.census, profile);
    return std::ranges::count(report.suspicions, "summary-mismatch",
                              &Suspicion::code) != 0;
  }

  void Check() {
    if (SummaryIsWrong(a_)) return;
    const Trimmed trimmed = Must(TrimProfile(a_, {.top = ChooseLimit()}));
    const auto format = static_cast<Format>(Choose(5));
    const auto bytes = SerializeProfile(
        trimmed.profile, {.format = format,
                          .gcov_version = 1 + static_cast<uint32_t>(Choose(3)),
                          .warn = warn_});
    if (!bytes.ok() || bytes->empty()) return;
    INVARIANT(!SummaryIsWrong(
        Must(ParseProfile(*bytes, "written", backend_, {.warn = warn_}))));
  }

  void Edit() {
    if (!backend_.editable() || !Alike()) return;
    Profile sum = Must(a_.ConvertTo(backend_));
    for (const FunctionSamples function : FunctionsOf(b_))
      Must(Key(function).Edit(sum).Merge(function, 1, warn_));
    INVARIANT(warned_ ||
              Tally(sum).samples == Tally(a_).samples + Tally(b_).samples);
    const std::array inputs = {Input(a_, 1), Input(b_, 1)};
    const Profile merged =
        Must(MergeProfiles(inputs, backend_, {.warn = warn_}));
    INVARIANT(Must(DescribeFunctions(sum, Names::kAsGuids)) ==
              Must(DescribeFunctions(merged, Names::kAsGuids)));
    RequireSound(sum);

    for (const FunctionSamples function : FunctionsOf(b_))
      INVARIANT(Key(function).Erase(sum) && !Key(function).Find(sum));
    for (const FunctionSamples function : FunctionsOf(sum))
      INVARIANT(Key(function).Find(a_));
    RequireSound(sum);
  }

  void Bisect() {
    const std::vector<FunctionSamples> functions = FunctionsOf(b_);
    const size_t choice = Choose(256);
    if (functions.empty()) return;
    const FunctionSamples culprit = functions[choice % functions.size()];
    const Key key(culprit);
    const auto is_bad = [&](const Profile& profile) {
      if (profile.flags().context_sensitive != b_.flags().context_sensitive)
        return false;
      const auto found = key.Find(profile);
      return found && found->total() == culprit.total();
    };
    if (is_bad(a_)) return;
    const auto result =
        slimprof::Bisect(a_, b_, [&](const Profile& candidate, size_t) {
          return is_bad(candidate) ? Verdict::kBad : Verdict::kGood;
        });
    if (Refused(result.status())) return;
    INVARIANT(result->complete && result->causes.size() == 1);
    const std::vector<std::string>& blamed = result->causes[0].functions;
    INVARIANT(blamed.size() == 1);
    // Beside GUIDs, a name may be given either way.
    INVARIANT(a_.flags().md5_names != b_.flags().md5_names ||
              blamed[0] == (culprit.context() ? culprit.context()->ToString()
                                              : culprit.name().ToString()));
  }

  std::string_view options_;
  Backend backend_;
  Profile a_;
  Profile b_;
  bool warned_ = false;
  WarningHandler warn_ = [this](std::string_view) { warned_ = true; };
};

}  // namespace

std::vector<std::string> OperationInputs(const std::vector<std::string>& files,
                                         size_t pairs) {
  std::mt19937_64 random(pairs);
  std::vector<std::string> inputs(pairs * kOperations);
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::string& bytes = inputs[i];
    bytes += static_cast<char>(i % kOperations);
    while (bytes.size() <= kOptionBytes) bytes += static_cast<char>(random());
    const size_t first = random() % files.size();
    const size_t reach = random() % 4 == 0 ? files.size() : 8;
    bytes.append(files[first]).append(kSeparator);
    bytes.append(files[(first + (random() % reach)) % files.size()]);
  }
  return inputs;
}

Trial TryOperation(std::string_view bytes) {
  const size_t start = 1 + kOptionBytes;
  const size_t cut = bytes.find(kSeparator, start);
  if (cut == std::string_view::npos) return {};
  const auto a =
      ParseProfile(std::string(bytes.substr(start, cut - start)), "a",
                   ArenaBackend(), {.warn = internal::IgnoreWarning});
  const auto b =
      ParseProfile(std::string(bytes.substr(cut + kSeparator.size())), "b",
                   ArenaBackend(), {.warn = internal::IgnoreWarning});
  if (!a.ok() || !b.ok()) return {};
  const size_t operation = static_cast<uint8_t>(bytes[0]) % kOperations;
  try {
    Operations(bytes.substr(1, kOptionBytes), *a, *b).Run(operation);
  } catch (const std::logic_error& fault) {
    return {.accepted = true,
            .fault = absl::StrCat("operation ", operation, ": ", fault.what(),
                                  "\n")};
  }
  return {.accepted = true};
}

}  // namespace slimprof::test
