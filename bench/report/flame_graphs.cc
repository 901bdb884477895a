#include "report/flame_graphs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace slimprof::bench {
namespace {

// A function under one chain of callers.
struct Box {
  double bytes = 0;  // With those of its callees.
  double own_bytes = 0;
  std::string_view own_purpose = {};
  std::set<std::string_view> purposes = {};
  std::map<std::string_view, Box> callees = {};
};

Box TreeOf(std::span<const Stack> stacks, double Stack::* figure) {
  Box root;
  for (const Stack& stack : stacks) {
    const double bytes = stack.*figure;
    if (bytes <= 0) continue;
    const auto add = [&](Box& box) {
      box.bytes += bytes;
      box.purposes.insert(stack.purpose);
      return &box;
    };
    Box* box = add(root);
    for (size_t i = stack.frames.size(); i-- > 0;)
      box = add(box->callees[stack.frames[i]]);
    box->own_bytes += bytes;
    box->own_purpose = stack.purpose;
  }
  return root;
}

std::string WithoutOurNamespace(std::string_view function) {
  return absl::StrReplaceAll(
      internal::ToAbsl(function),
      {{"slimprof::internal::", ""}, {"slimprof::", ""}});
}

// Even the narrowest box is written, since a zoom or a search may want it.
void PutBox(std::string_view name, const Box& box, double caller_bytes,
            double all_bytes, const Legend& legend, Html& html) {
  const std::vector<std::string> purposes(box.purposes.begin(),
                                          box.purposes.end());
  html.Put("<div class=box", Width(box.bytes / caller_bytes),
           "><button class=\"frame ",
           purposes.size() == 1 ? legend.Colour(purposes[0]) : "mixed",
           "\" tabindex=-1 data-name=\"", Escape(name),
           "\" data-bytes=", std::llround(box.bytes), " title=\"", Escape(name),
           "\n", Bytes(box.bytes), " (", Percentage(box.bytes / all_bytes),
           "), ", Bytes(box.own_bytes),
           " by itself. Purpose: ", Escape(absl::StrJoin(purposes, ", ")),
           ".\">", Escape(WithoutOurNamespace(name)), " <i>", Bytes(box.bytes),
           "</i></button><div class=callees>");
  std::vector<std::pair<std::string_view, const Box*>> callees;
  callees.reserve(box.callees.size() + 1);
  for (const auto& [function, callee] : box.callees)
    callees.emplace_back(function, &callee);
  // What a box of several purposes allocates itself would else have no colour.
  const Box itself = {.bytes = box.own_bytes,
                      .own_bytes = box.own_bytes,
                      .purposes = {box.own_purpose}};
  if (purposes.size() > 1 && box.own_bytes > 0)
    callees.emplace_back("[itself]", &itself);
  std::ranges::stable_sort(callees, std::greater(), [](const auto& callee) {
    return callee.second->bytes;
  });
  for (const auto& [function, callee] : callees)
    PutBox(function, *callee, box.bytes, all_bytes, legend, html);
  html.Put("</div></div>");
}

void PutFlameGraph(const Footprint& footprint, double Stack::* figure,
                   const Legend& legend, Html& html) {
  const bool peak = figure == &Stack::peak;
  html.Put("\n<figure class=\"flame", peak ? " peak" : "", "\"><figcaption>",
           footprint.name, peak ? ": the heap at its peak" : ": the heap");
  if (!peak && footprint.mapped > 0)
    html.Put(", without ", Bytes(footprint.mapped), " of mapped file");
  html.Put("</figcaption>");
  const Box root = TreeOf(footprint.stacks, figure);
  PutBox("all", root, root.bytes, root.bytes, legend, html);
  html.Put("</figure>");
}

void PutSites(const Footprint& footprint, const Legend& legend, Html& html) {
  html.StartTable("Allocation sites", "function");
  html.Put("<th class=text>purpose<th>retained<th>at the peak<th>allocations");
  for (const Row& site : footprint.row->Get("sites").elements()) {
    const std::string& purpose = site.Get("purpose").text();
    if (purpose == kMappedPurpose) continue;
    const std::string& function = site.Get("function").text();
    html.StartRow(
        internal::Cat("<button class=site data-name=\"", Escape(function),
                      "\">", Escape(WithoutOurNamespace(function)),
                      "</button>"),
        "long");
    html.Put("<td class=text>", legend.Key(purpose), "<td>",
             Bytes(site.Get("retained_bytes").number()), "<td>",
             Bytes(site.Get("peak_bytes").number()), "<td>",
             Grouped(site.Get("allocations").integer()));
  }
  html.EndTable();
}

}  // namespace

void AddFlameGraphs(std::span<const Footprint> footprints, const Legend& legend,
                    Html& html) {
  html.StartSection("sites", "Allocation sites");
  html.Paragraph(
      "Each box is a function, below its caller, and as wide as the memory "
      "that was allocated within it. It has a purpose's colour if it serves "
      "only that one.");
  html.Put("<p class=controls><label>Backend <select id=backend>");
  for (const Footprint& footprint : footprints)
    html.Put("<option>", footprint.name);
  html.Put(
      "</select></label><label>Heap <select id=moment><option>retained"
      "<option>at the peak</select></label>"
      "<input id=search type=search aria-label=Search "
      "placeholder=\"Search (regular expression)\">"
      "<button id=back>Back</button><button id=reset>Reset</button></p>"
      "<p class=\"controls faint\">Click or Enter zooms. Arrows move, "
      "Backspace goes back, Escape resets, and / searches.</p>"
      "<p id=matches class=controls role=status></p>");
  for (const Footprint& footprint : footprints) {
    html.Put("\n<div class=heap>");
    PutFlameGraph(footprint, &Stack::retained, legend, html);
    PutFlameGraph(footprint, &Stack::peak, legend, html);
    html.Put("<p class=\"detail controls\"></p>");
    PutSites(footprint, legend, html);
    html.Put("</div>");
  }
}

}  // namespace slimprof::bench
