#include "report/memory_sections.h"

#include <algorithm>
#include <cmath>

namespace slimprof::bench {
namespace {

using internal::Cat;

// A cell with `shown`, and with the exact figure for one who points at it.
std::string ExactCell(double bytes, std::string_view shown,
                      std::string_view css_class = "") {
  return Cat("<td", css_class.empty() ? "" : " class=", css_class, " title=\"",
             Counted(std::llround(bytes), "byte"), "\">", shown);
}

// "saves 2 MB (5.0%), above all in records (1 MB)". If that part exceeds the
// whole, it also names the purpose that goes furthest the other way.
std::string DescribeSaving(const Footprint& of, const Footprint& against,
                           const Legend& legend) {
  const double saved = against.retained() - of.retained();
  if (saved == 0) return "retains the same";
  const auto part = [&](std::string_view purpose) {
    return (against.Of(purpose) - of.Of(purpose)) * (saved > 0 ? 1 : -1);
  };
  const auto describe = [&](std::string_view purpose) {
    return Cat(legend.Key(purpose), " (", Bytes(std::abs(part(purpose))), ")");
  };
  const auto [least, most] = std::ranges::minmax(legend.retained(), {}, part);
  std::string text =
      Cat(saved > 0 ? "saves <b>" : "adds <b>", Bytes(std::abs(saved)),
          "</b> (", Percentage(std::abs(saved) / against.retained()),
          "), above all in ", describe(most));
  if (part(most) > std::abs(saved))
    text += Cat(", though it ", saved > 0 ? "adds" : "saves", " in ",
                describe(least));
  return text;
}

void PutVerdict(const Footprint& least, const Footprint& most, bool alone,
                const Legend& legend, Html& html) {
  html.Put("<p class=verdict>");
  if (alone) {
    html.Put("<b>", least.name, "</b> retains <b>", Bytes(least.retained()),
             "</b>, which is ",
             Times(least.retained() / least.row->Get("file_bytes").number()),
             " the size on disk.");
  } else if (least.retained() == most.retained()) {
    html.Put("Each backend retains <b>", Bytes(least.retained()), "</b>.");
  } else {
    html.Put("<b>", least.name, "</b> is the smallest, with <b>",
             Bytes(least.retained()), "</b>. The largest, ", most.name,
             ", retains <b>", Times(most.retained() / least.retained()),
             "</b> as much. Against it, ", least.name, " ",
             DescribeSaving(least, most, legend), ".");
  }
  html.Put("</p>\n");
}

void PutDifference(double bytes, Html& html) {
  html.Put(ExactCell(bytes, MoreBytes(bytes),
                     bytes < 0    ? "better"
                     : bytes == 0 ? "faint"
                                  : ""));
}

void PutSavingsAgainst(const Footprint& against,
                       std::span<const Footprint> footprints,
                       const Legend& legend, Html& html) {
  std::vector<const Footprint*> others;
  for (const Footprint& footprint : footprints) {
    if (&footprint != &against) others.push_back(&footprint);
  }
  html.Put("<h3>Against ", against.name, "</h3><ul>");
  for (const Footprint* other : others)
    html.Put("<li><b>", other->name, "</b> ",
             DescribeSaving(*other, against, legend), ".");
  html.Put("</ul>");
  html.StartTable("Differences by purpose", "purpose");
  html.Put("<th>", against.name);
  for (const Footprint* other : others) html.Put("<th>", other->name);
  const auto put_figures = [&](auto bytes_of) {
    html.Put(ExactCell(bytes_of(against), Bytes(bytes_of(against))));
    for (const Footprint* other : others)
      PutDifference(bytes_of(*other) - bytes_of(against), html);
  };
  for (const std::string_view purpose : legend.retained()) {
    html.StartRow(legend.Key(purpose));
    put_figures([&](const Footprint& each) { return each.Of(purpose); });
  }
  html.StartRow("retained", "total");
  put_figures([](const Footprint& each) { return each.retained(); });
  html.EndTable();
}

}  // namespace

void PutTotals(std::span<const Footprint> footprints, const Legend& legend,
               Html& html) {
  std::vector<const Footprint*> order;
  for (const Footprint& footprint : footprints) order.push_back(&footprint);
  std::ranges::stable_sort(order, {}, &Footprint::retained);
  const Footprint& least = *order.front();
  const Footprint& most = *order.back();
  PutVerdict(least, most, order.size() == 1, legend, html);
  html.Put("<div class=totals>");
  for (const Footprint* footprint : order) {
    html.Put("\n<div><b>", footprint->name, "</b><span class=bar>");
    for (const std::string_view purpose : legend.retained()) {
      const double bytes = footprint->Of(purpose);
      html.Put(Segment(legend.Colour(purpose), bytes / most.retained(),
                       Cat(Escape(purpose), ": ", Bytes(bytes))));
    }
    html.Put("</span><span>", Bytes(footprint->retained()),
             "</span><span class=faint>",
             Times(footprint->retained() / least.retained()), "</span></div>");
  }
  html.Put("</div><p class=legend>");
  for (const std::string_view purpose : legend.retained())
    html.Put(legend.Key(purpose), " ");
  html.Put("</p>\n");
}

void AddSavings(std::span<const Footprint> footprints, const Legend& legend,
                Html& html) {
  if (footprints.size() < 2) return;
  html.StartSection("savings", "Savings");
  html.Paragraph(
      "A container's own fields lie within its owner, even when it is empty. "
      "So a smaller container of call targets also saves in records, and one "
      "of records or call sites in whatever holds the nodes.");
  html.Put("<p class=controls><label>Compare with <select id=reference>");
  for (const Footprint& footprint : footprints)
    html.Put("<option>", footprint.name);
  html.Put("</select></label></p>");
  for (const Footprint& against : footprints) {
    html.Put("\n<div class=comparison",
             &against == footprints.data() ? ">" : " hidden>");
    PutSavingsAgainst(against, footprints, legend, html);
    html.Put("</div>");
  }
}

void AddPurposes(std::span<const Footprint> footprints, const Legend& legend,
                 Html& html) {
  html.StartSection("purposes", "Bytes by purpose");
  html.Paragraph(
      "A block counts, with its unused room, for the purpose that it was "
      "allocated for. A bar is the share of that backend's heap, so the "
      "longest shows what to change first.");
  html.StartTable("Bytes by purpose", "purpose");
  for (const Footprint& footprint : footprints)
    html.Put("<th>", footprint.name);
  const auto put_row = [&](std::string_view heading, std::string_view css_class,
                           auto bytes_of) {
    html.StartRow(heading, css_class);
    for (const Footprint& each : footprints)
      html.Put(ExactCell(bytes_of(each), Bytes(bytes_of(each))));
  };
  const auto heading = [&](std::string_view purpose) {
    return Cat(legend.Key(purpose), "<small>", MeaningOf(purpose), "</small>");
  };
  for (const std::string_view purpose : legend.retained()) {
    if (purpose == kMappedPurpose) continue;
    html.StartRow(heading(purpose));
    for (const Footprint& footprint : footprints) {
      const double bytes = footprint.Of(purpose);
      const double share = bytes / footprint.heap;
      html.Put(ExactCell(bytes, Bytes(bytes), bytes == 0 ? "faint" : ""),
               "<span class=\"bar thin\">",
               Segment(legend.Colour(purpose), share, Percentage(share)),
               "</span>");
    }
  }
  put_row("heap", "total", [](const Footprint& each) { return each.heap; });
  html.StartRow(
      "of which slack<small>allocated and unused, by the backend's own "
      "account</small>");
  for (const Footprint& footprint : footprints) {
    const Row& slack = footprint.row->Get("slack_bytes");
    html.Put(slack.is_null()
                 ? "<td class=faint>–"
                 : ExactCell(slack.number(), Bytes(slack.number())));
  }
  put_row(heading(kMappedPurpose), "",
          [](const Footprint& each) { return each.mapped; });
  put_row("retained", "total",
          [](const Footprint& each) { return each.retained(); });
  html.EndTable();
}

}  // namespace slimprof::bench
