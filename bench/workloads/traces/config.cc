// Large functions full of switches: formatting, and a recursive-descent parser.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "job.h"

static std::string Value(Random& random, int depth) {
  switch (random() % (depth ? 7 : 5)) {
    case 0:
      return fmt::format("{:#x}", random() % 99999);
    case 1:
      return fmt::format("{:.{}e}", random() / 3.0, random() % 9 + 1);
    case 2:
      return fmt::format("'{:>12}'", Word(random));
    case 3:
      return fmt::format("20{:02}-01-{:02}", random() % 99, random() % 31 + 1);
    case 4:
      return fmt::format("{}", random() % 2 == 0);
    case 5:
      return fmt::format("[{}, {}]", Value(random, depth - 1),
                         Value(random, depth - 1));
  }
  return fmt::format("{{ {} = {} }}", Word(random), Value(random, depth - 1));
}

template <class Formatter>
static uint64_t Convert(Random& random) {
  std::string text;
  for (int n = random() % 40; n > 0; --n)
    text +=
        random() % 6
            ? fmt::format("{}{} = {}\n", Word(random), n, Value(random, 3))
            : fmt::format("[{}.t{}]  # {}\n", Word(random), n, random() / 7.0f);
  const toml::table table = toml::parse(text);
  std::ostringstream out;
  out << Formatter(table);
  return out.str().size();
}

static AddJobs jobs{Convert<toml::toml_formatter>,
                    Convert<toml::json_formatter>,
                    Convert<toml::yaml_formatter>};
