#include "synthetic/program.h"

#include <algorithm>

#include "storage/tree/keys.h"
#include "synthetic/synthetic_names.h"

namespace slimprof::bench {
namespace {

uint64_t Geometric(Random& random, uint64_t mean_hundredths) {
  uint64_t count = 0;
  while (random.Below(mean_hundredths + 100) < mean_hundredths) ++count;
  return count;
}

// In hundredths, with a mean of 100: a few functions are very large.
uint64_t SizeFactor(Random& random) {
  const uint64_t draw = random.Below(100);
  return draw == 0 ? 1900 : draw < 10 ? 300 : 60;
}

}  // namespace

uint64_t LogUniform(Random& random, uint64_t bits) {
  const uint64_t low = uint64_t{1} << random.Below(bits);
  return low + random.Below(low);
}

Program::Program(const Preset& preset, uint64_t seed)
    : preset_(preset),
      seed_(seed),
      pool_(1 + (preset.functions * preset.inline_pool / 100)),
      names_(std::make_shared<SyntheticNames>(
          preset.names, pool_ + preset.functions, seed)) {}

internal::NameId Program::NameOf(uint64_t routine) const {
  constexpr uint64_t kPrime = 2654435761;  // Above any size, so it permutes.
  return internal::ToNameId(routine * kPrime % names_->size());
}

uint64_t Program::PickCallee(Random& random, uint64_t caller) const {
  if (random.Chance(preset_.private_percent)) {
    return caller >= pool_
               ? random.Below(pool_)
               : caller - 1 - random.Below(std::min<uint64_t>(caller, 64));
  }
  const uint64_t popular = std::min(caller, 1 + (pool_ / 40));
  const uint64_t first = random.Below(popular);
  return std::max(first, random.Below(popular));
}

LineLocation Program::NextLocation(Random& random,
                                   LineLocation previous) const {
  if (preset_.contexts) return {previous.line + 1};
  if (random.Chance(12)) {
    const uint32_t shift = preset_.flow_sensitive
                               ? std::array{0U, 8U, 14U, 20U}[random.Below(4)]
                               : 0;
    return {previous.line, previous.discriminator + (1U << shift)};
  }
  return {std::min<uint32_t>(
      previous.line + 1 + static_cast<uint32_t>(Geometric(random, 120)),
      kMaxLineOffset)};
}

Program::Routine Program::Describe(uint64_t routine) const {
  Random random(Mix(seed_, routine));
  uint64_t lines = 0;
  uint64_t calls = 0;
  if (routine >= pool_) {
    const uint64_t factor = SizeFactor(random);
    lines = 1 + Geometric(random, (preset_.top_records - 100) * factor / 100);
    calls = Geometric(random, preset_.top_inlinees * factor / 100);
  } else {
    if (routine != 0 && random.Chance(preset_.inner_percent))
      calls = 1 + Geometric(random, preset_.extra_inlinees);
    // A leaf exists only by its lines; others often have none.
    lines = (calls == 0 ? 1 : 0) +
            Geometric(random,
                      preset_.inlinee_records - (100 - preset_.inner_percent));
  }
  Routine result;
  LineLocation where;
  while (lines + calls != 0) {
    where = NextLocation(random, where);
    if (where.line == kMaxLineOffset) break;
    if (random.Below(lines + calls) < lines) {
      result.lines.push_back(where);
      --lines;
    } else {
      result.calls.push_back({where, PickCallee(random, routine)});
      --calls;
    }
  }
  // Code from a macro or a header lies above its function: the offset wraps.
  if (!preset_.contexts && !result.lines.empty() && random.Chance(6) &&
      where.line < 60000) {
    result.lines.back() = {kMaxLineOffset -
                           static_cast<uint32_t>(random.Below(3000))};
  }
  return result;
}

}  // namespace slimprof::bench
