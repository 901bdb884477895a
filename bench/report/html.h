// Text, figures and tables as HTML.
#ifndef SLIMPROF_BENCH_REPORT_HTML_H_
#define SLIMPROF_BENCH_REPORT_HTML_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/strings.h"

namespace slimprof::bench {

// `text` as the content of an element or of an attribute in double quotes.
// Every name, path and message goes through this.
std::string Escape(std::string_view text);

// Three digits and a fitting unit: "12.3 MB", "450 µs".
std::string Bytes(double bytes);
std::string Seconds(double seconds);
// With a sign, unless it is zero.
std::string MoreBytes(double bytes);
// "1,234,567".
std::string Grouped(int64_t count);
// "1 record", "2 records".
std::string Counted(int64_t count, std::string_view noun);
// "12.3%". Only nothing and all read as 0.0% and 100.0%.
std::string Percentage(double share);
// "150×", "2.35×", "1.004×".
std::string Times(double ratio);

// The style attribute that gives a box `share` of the width.
std::string Width(double share);
// A piece of a bar. `colour` is a CSS class.
std::string Segment(std::string_view colour, double share,
                    std::string_view title);

// A page that is being written. Its methods take HTML.
class Html {
 public:
  void Put(const auto&... pieces) { text_ += internal::Cat(pieces...); }

  // A section lasts until the next.
  void StartSection(std::string_view id, std::string_view title);
  void Paragraph(const auto&... pieces) { Put("<p>", pieces..., "</p>\n"); }

  // A table scrolls by itself if it is wider than the screen. `corner` is the
  // heading of its first column, and more headings may follow.
  void StartTable(std::string_view label, std::string_view corner);
  void StartRow(std::string_view heading, std::string_view css_class = "");
  void EndTable() { Put("</table></div>\n"); }

  // Links to the sections, and then all that was put.
  std::string Body() const;

 private:
  std::string links_;
  std::string text_;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_HTML_H_
