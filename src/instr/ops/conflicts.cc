#include "instr/ops/conflicts.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"

namespace slimprof::internal::instr {
namespace {

// A pseudo count says that the function ran, but not how often.
uint64_t SamplesIn(const RecordTable& table, const Record& record) {
  if (table.IsPseudo(record)) return 1;
  WideSum samples = 0;
  for (const uint64_t count : table.CountersOf(record)) samples += count;
  return Saturate(samples);
}

std::string_view WordsFor(Mismatch mismatch) {
  if (mismatch == Mismatch::kBitmap)
    return "function bitmap size change detected (bitmap size mismatch)";
  if (mismatch == Mismatch::kSites)
    return "function value site count change detected (counter mismatch)";
  return "function basic block count change detected (counter mismatch)";
}

}  // namespace

bool Conflicts::Add(uint32_t held, const RecordTable& from,
                    const Record& record, RecordOrigin origin) {
  Conflict& conflict = conflicts_[held];
  // Until a rival has counts, the sum's own record is as good or better.
  if (!conflict.winner && inputs_[origin.input].rank != 0 &&
      SamplesIn(from, record) != 0)
    to_decide_.push_back(held);
  Shape shape = {record.counter_count};
  if (!from.IsPseudo(record)) {
    shape[1] = 1 + from.BitmapOf(record).size();
    for (size_t kind = 0; kind < kValueKinds; ++kind)
      shape[2 + kind] = from.SitesOf(record, kind).size();
  }
  const auto [rival, is_new] =
      conflict.rivals.try_emplace(shape, table().records.size());
  if (!is_new) return rivals_.AddTo(rival->second, from, record, origin);
  Record numbered = record;
  numbered.hash = rival->second;
  return rivals_.Insert(from, numbered, origin);
}

void Conflicts::Decide() {
  for (const uint32_t held : std::exchange(to_decide_, {})) {
    Conflict& conflict = conflicts_[held];
    if (!conflict.winner) conflict.winner = FindWinner(held, conflict);
  }
}

uint32_t Conflicts::FindWinner(uint32_t held, const Conflict& conflict) const {
  // The record with the lowest tuple wins.
  const auto precedence = [this](const RecordTable& table, uint32_t index) {
    const Record& record = table.records[index];
    const uint64_t samples = SamplesIn(table, record);
    return std::tuple(samples == 0, inputs_[record.lead_input()].rank,
                      kMaxCount - samples, record.lead_input());
  };
  uint32_t winner = kNone;
  auto best = precedence(sum_.table(), held);
  for (const auto& [shape, rival] : conflict.rivals) {
    if (const auto other = precedence(rivals_.table(), rival); other < best) {
      best = other;
      winner = rival;
    }
  }
  return winner;
}

void Conflicts::Settle(Factor to_counts, ConflictLog& log, bool& overflow) {
  const auto input_of = [this](const Record& record) {
    return PrintablePath(inputs_[record.lead_input()].name);
  };
  for (const auto& [held, conflict] : conflicts_) {
    const Record& own = sum_.table().records[held];
    std::vector<uint32_t> losers;
    if (const uint32_t winner = conflict.winner.value_or(kNone);
        winner != kNone) {
      Record numbered = own;
      numbered.hash = losers.emplace_back(table().records.size());
      rivals_.Insert(sum_.table(), numbered, {1, own.lead_input()});
      sum_.Replace(held, table(), table().records[winner]);
    }
    for (const auto& [shape, rival] : conflict.rivals) {
      if (rival != conflict.winner) losers.push_back(rival);
    }
    std::ranges::stable_sort(losers, {}, [this](uint32_t loser) {
      return table().records[loser].lead_input();
    });
    const std::string winner = input_of(own);
    for (const uint32_t index : losers) {
      const Record& loser = table().records[index];
      const Mismatch mismatch = FindMismatch(sum_.table(), own, table(), loser);
      uint64_t left_out = 0;
      if (mismatch != Mismatch::kCounters) {
        overflow |= sum_.AddTo(held, table(), loser, {1, loser.lead_input()});
      } else if (bool capped = false; !table().IsPseudo(loser)) {
        left_out = to_counts.Times(SamplesIn(table(), loser), capped);
      }
      log.Add({PrintablePath(sum_.NameOf(own)), input_of(loser), winner,
               WordsFor(mismatch), left_out});
    }
  }
}

}  // namespace slimprof::internal::instr
