#include "report/purposes.h"

#include <algorithm>
#include <array>

#include "heap/heap_profile.h"
#include "report/html.h"

namespace slimprof::bench {
namespace {

constexpr std::string_view kOtherPurpose = "other";
constexpr std::string_view kUntracedPurpose = "untraced";

struct Meaning {
  std::string_view purpose;
  std::string_view text;
};

// In the order of the page. The place also chooses the colour, so that a
// purpose looks the same in every report.
constexpr auto kMeanings = std::to_array<Meaning>(
    {{"names", "the text of names, and their table"},
     {"contexts", "the calling contexts"},
     {"functions", "the container of the profile's functions"},
     {"nodes", "functions and inlinees themselves"},
     {"records", "each node's container of records"},
     {"call targets", "each record's container of call targets"},
     {"call sites", "each node's container of call sites"},
     {"callees", "each call site's container of inlinees"},
     {"nodes and records", "both, packed together"},
     {"index", "what finds functions and inlinees"},
     {kOtherPurpose, "allocated elsewhere: see the flame graph"},
     {kUntracedPurpose, "by which the counted and the traced load differ"},
     {kMappedPurpose, "bytes of the file that stay mapped"}});

// The last of kMeanings, which have no hue and come after any unknown purpose.
constexpr size_t kGreys = 3;
// The classes c0, c1 and so on of report.css.
constexpr size_t kColours = 14;

}  // namespace

double Footprint::Of(std::string_view purpose) const {
  const auto found = by_purpose.find(purpose);
  return found == by_purpose.end() ? 0 : found->second;
}

std::vector<Footprint> FootprintsOf(std::span<const Row> rows) {
  std::vector<Footprint> footprints;
  for (const Row& row : rows) {
    if (!row.Has("heap_bytes")) continue;
    Footprint footprint = {.row = &row,
                           .name = Escape(row.Get("backend").text()),
                           .heap = row.Get("heap_bytes").number(),
                           .mapped = row.Get("mapped_bytes").number()};
    double traced = 0;
    for (const Row& entry : row.Get("stacks").elements()) {
      std::vector<std::string> frames;
      for (const Row& frame : entry.elements()[0].elements())
        frames.push_back(frame.text());
      const std::string_view purpose = PurposeOf(frames);
      if (purpose == kMappedPurpose) continue;
      const double bytes = entry.elements()[1].number();
      footprint.stacks.push_back(
          {std::move(frames), purpose, bytes, entry.elements()[2].number()});
      footprint.by_purpose[purpose] += bytes;
      traced += bytes;
    }
    // The two passes may differ if several threads load.
    footprint.by_purpose[kUntracedPurpose] = footprint.heap - traced;
    footprint.by_purpose[kMappedPurpose] = footprint.mapped;
    footprints.push_back(std::move(footprint));
  }
  return footprints;
}

Legend::Legend(std::span<const Footprint> footprints) {
  for (const Meaning& meaning : kMeanings) all_.push_back(meaning.purpose);
  for (const Footprint& footprint : footprints) {
    for (const auto& [purpose, bytes] : footprint.by_purpose) {
      if (std::ranges::count(all_, purpose) == 0)
        all_.insert(all_.end() - kGreys, purpose);
    }
  }
  for (const std::string_view purpose : all_) {
    if (std::ranges::any_of(footprints, [&](const Footprint& footprint) {
          return footprint.Of(purpose) != 0;
        }))
      retained_.push_back(purpose);
  }
}

std::string Legend::Colour(std::string_view purpose) const {
  if (purpose == kMappedPurpose) return "mapped";
  const size_t place = std::ranges::find(all_, purpose) - all_.begin();
  return place + kGreys >= all_.size() ? "grey"
                                       : internal::Cat("c", place % kColours);
}

std::string Legend::Key(std::string_view purpose) const {
  return internal::Cat("<span class=key><span class=\"swatch ", Colour(purpose),
                       "\"></span>", Escape(purpose), "</span>");
}

std::string_view MeaningOf(std::string_view purpose) {
  const auto found = std::ranges::find(kMeanings, purpose, &Meaning::purpose);
  return found == kMeanings.end() ? "" : found->text;
}

}  // namespace slimprof::bench
