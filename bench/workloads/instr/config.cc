// Large functions full of switches: formatting, and a parser.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "part.h"

static std::string Setting(Random& random) {
  switch (random() % 5) {
    case 0:
      return fmt::format("{} = {:#x}\n", Word(random), random() % 99999);
    case 1:
      return fmt::format("{} = {:.{}e}\n", Word(random), random() / 3.0,
                         random() % 9 + 1);
    case 2:
      return fmt::format("k{} = [{}, '{:>12}']\n", random(), random() % 2 == 0,
                         Word(random));
    case 3:
      return fmt::format("d{} = 20{:02}-01-{:02}\n", random(), random() % 99,
                         random() % 31 + 1);
  }
  return fmt::format("[{}.t{}]\n", Word(random), random());
}
template <class Formatter>
uint64_t Convert(Random& random) {
  std::string text;
  for (int n = random() % 40; n > 0; --n) text += Setting(random);
  const toml::table table = toml::parse(text);
  std::ostringstream out;
  out << Formatter(table);
  return out.str().size();
}
static Register cases{Convert<toml::toml_formatter>,
                      Convert<toml::json_formatter>,
                      Convert<toml::yaml_formatter>};
