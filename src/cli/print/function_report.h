// The report on one function, with its lists cut and its places looked up.
#ifndef SLIMPROF_CLI_PRINT_FUNCTION_REPORT_H_
#define SLIMPROF_CLI_PRINT_FUNCTION_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/framework/json.h"
#include "analysis/explain.h"

namespace slimprof::internal::cli {

struct FunctionPage {
  struct Place {
    Offset offset;
    std::string file = {};  // Empty if it is not known.
    uint32_t line = 0;
    bool is_stale = false;  // Whether an edit is why it is not known.
  };
  struct Relative {
    std::string name;
    uint64_t count;
    double share;  // Of the relation.
    std::optional<Place> place;
  };
  struct Relation {
    const FunctionFacts::Relation* all;
    std::vector<Relative> rows = {};
  };
  struct Line {
    Place place;
    uint64_t own;
    uint64_t inlined;
    double share;  // Of the function.
    std::optional<std::string> callee = {};
    std::optional<std::string> source = {};
  };

  // The result refers to this page.
  Json ToJson() const;
  void Print(Printer& out, const NameColumn& names) const;

  const FunctionFacts& facts;
  std::string name;
  std::optional<Declaration> start = {};
  std::vector<Relation> relations = {};
  Rows<Line> lines = {};  // Hottest first.
  size_t line_count = 0;  // Of those with samples, shown or not.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_PRINT_FUNCTION_REPORT_H_
