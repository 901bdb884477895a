#include "report/html.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/strings.h"
#include "cli/framework/printer.h"
#include "heap/heap_profile.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

struct Box {
  double bytes = 0;
  std::string_view purpose = "other";
  std::map<std::string, Box> callees = {};
};

void AppendCallees(const Box& caller, double whole, std::string& out) {
  std::vector<std::pair<const std::string*, const Box*>> boxes;
  for (const auto& [name, box] : caller.callees) {
    if (box.bytes >= whole / 400) boxes.emplace_back(&name, &box);
  }
  std::ranges::stable_sort(boxes, std::greater(),
                           [](const auto& box) { return box.second->bytes; });
  out += "<div class=callees>";
  for (const auto& [name, box] : boxes) {
    const std::string label = absl::StrReplaceAll(
        *name, {{"slimprof::internal::", ""}, {"slimprof::", ""}});
    out += Cat("<div", Width(box->bytes / caller.bytes), "><div class=\"frame ",
               ClassOf(box->purpose), "\" title=\"", Escape(*name), ": ",
               Bytes(box->bytes), ", ",
               internal::cli::Percent(box->bytes / whole, 1), "\">",
               Escape(label), " <i>", Bytes(box->bytes), "</i></div>");
    AppendCallees(*box, whole, out);
    out += "</div>";
  }
  out += "</div>";
}

}  // namespace

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(
      internal::cli::Visible(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Bytes(double bytes) {
  const char* unit = "B";
  for (const char* larger : {"kB", "MB", "GB"}) {
    if (std::abs(bytes) < 999.5) break;
    bytes /= 1000;
    unit = larger;
  }
  return absl::StrFormat("%.3g&nbsp;%s", bytes, unit);
}

std::string Width(double share) {
  return absl::StrFormat(
      " style=\"width:%.3f%%\"",
      std::isfinite(share) ? 100 * std::clamp(share, 0.0, 1.0) : 0);
}

std::string ClassOf(std::string_view purpose) {
  return absl::StrReplaceAll(internal::ToAbsl(purpose), {{" ", "-"}});
}

std::string FlameGraph(const Row& stacks, size_t value) {
  Box root;
  for (const Row& stack : stacks.elements()) {
    const double bytes = stack.elements()[value].number();
    if (bytes <= 0) continue;
    root.bytes += bytes;
    Box* box = &root;
    std::vector<std::string> frames;
    for (const Row& frame : stack.elements()[0].elements())
      frames.push_back(frame.text());
    for (auto frame = frames.end(); frame != frames.begin();) {
      box = &box->callees[*--frame];
      box->bytes += bytes;
      box->purpose = PurposeOf({frame, frames.end()});
    }
  }
  std::string out = "<div class=flame>";
  AppendCallees(root, root.bytes, out);
  return out + "</div>";
}

const char* const kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 1180px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; margin-bottom: .2em; overflow-wrap: anywhere }
h2 { font-size: 1.15em; margin: 1.8em 0 .3em; border-bottom: 1px solid #d0d7de }
h3 { font-size: 1em; margin: 1em 0 .3em }
p { color: #4b535d; margin: .3em 0 .7em }
summary { cursor: pointer; font-weight: 600; margin: .6em 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: 3px 8px; white-space: nowrap; border-bottom: 1px solid #eaeef2 }
th:first-child, td:first-child, .text { text-align: left }
.long { text-align: left; width: 45%; max-width: 0; overflow: hidden; text-overflow: ellipsis }
.wide { width: 36% }
.bar, .callees { display: flex }
.flame { margin-bottom: .6em }
.bar div { height: 16px }
.key { padding: 1px 8px; border-radius: 3px }
.worse { color: #b3261e; font-weight: 600 }
.better { color: #116329 }
.frame { font: 12px/20px ui-monospace, monospace; text-indent: 3px; white-space: nowrap; overflow: hidden; box-shadow: inset -1px -1px #fff }
.frame:hover { filter: brightness(.85) }
.frame i { opacity: .7 }
.names { background: #8ecae6 } .contexts { background: #cdb4db } .nodes { background: #74c69d }
.records { background: #ffd166 } .nodes-and-records { background: #bcd67c } .index { background: #f4a261 }
.slack { background: #f28b94 } .other { background: #ced4da } .mapped { background: #a0a7e8 }
)";

}  // namespace slimprof::bench
