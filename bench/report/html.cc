#include "report/html.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/framework/printer.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

// Each of `units` is a thousand of the one before. The first is not divided.
std::string InUnits(double value, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  double size = std::abs(value);
  for (; size >= 999.5 && unit + 1 != units.end(); ++unit) size /= 1000;
  const int decimals = unit == units.begin() || size >= 99.95 ? 0
                       : size >= 9.995                        ? 1
                                                              : 2;
  return absl::StrFormat("%s%.*f&nbsp;%s", value < 0 ? "−" : "", decimals, size,
                         *unit);
}

}  // namespace

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(
      internal::cli::Visible(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Bytes(double bytes) {
  return InUnits(bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string Seconds(double seconds) {
  return InUnits(seconds * 1e9, {"ns", "µs", "ms", "s"});
}

std::string MoreBytes(double bytes) {
  return Cat(bytes > 0 ? "+" : "", Bytes(bytes));
}

std::string Grouped(int64_t count) {
  std::string text = Cat(count);
  const size_t sign = count < 0 ? 1 : 0;
  for (size_t end = text.size(); end > sign + 3; end -= 3)
    text.insert(end - 3, 1, ',');
  return text;
}

std::string Counted(int64_t count, std::string_view noun) {
  return Cat(Grouped(count), " ", noun, count == 1 ? "" : "s");
}

std::string Percentage(double share) {
  if (share > 0 && share < 0.0005) return "&lt;0.1%";
  if (share >= 0.9995 && share < 1) return "&gt;99.9%";
  return internal::cli::Percent(std::isfinite(share) ? share : 0, 1);
}

std::string Times(double ratio) {
  if (!std::isfinite(ratio)) return "–";
  if (ratio > 0 && ratio < 0.1) return absl::StrFormat("%.2g×", ratio);
  const int decimals = ratio == 1 || ratio >= 99.95 ? 0
                       : ratio >= 9.995             ? 1
                       : std::abs(ratio - 1) < 0.1  ? 3
                                                    : 2;
  return absl::StrFormat("%.*f×", decimals, ratio);
}

std::string Width(double share) {
  return absl::StrFormat(
      " style=\"width:%.4f%%\"",
      std::isfinite(share) ? 100 * std::clamp(share, 0.0, 1.0) : 0);
}

std::string Segment(std::string_view colour, double share,
                    std::string_view title) {
  if (!(share > 0)) return "";
  return Cat("<span class=\"", colour, "\"", Width(share), " title=\"", title,
             "\"></span>");
}

void Html::StartSection(std::string_view id, std::string_view title) {
  if (!links_.empty()) Put("</section>");
  links_ += Cat("<a href=#", id, ">", title, "</a> ");
  Put("\n<section id=", id, "><h2>", title, "</h2>\n");
}

void Html::StartTable(std::string_view label, std::string_view corner) {
  Put("<div class=scroll tabindex=0 role=group aria-label=\"", label,
      "\"><table><tr class=head><th>", corner);
}

void Html::StartRow(std::string_view heading, std::string_view css_class) {
  Put("\n<tr", css_class.empty() ? "" : " class=", css_class, "><th scope=row>",
      heading);
}

std::string Html::Body() const {
  return Cat("<nav>", links_, "</nav><main>", text_, "</section></main>");
}

}  // namespace slimprof::bench
