// The standard library's regular expressions, for two kinds of character.
#include <regex>

#include "part.h"

static std::string Pattern(Random& random) {
  static const char* const kAtoms[] = {"[a-m]+", "\\w{2,4}", "(a|e|i)",
                                       "[^x ]?", "\\b",      "(?:s|t)*",
                                       ".",      "\\d*",     "q"};
  std::string pattern = "[a-z]";
  for (int n = random() % 4; n > 0; --n)
    pattern += kAtoms[random() % std::size(kAtoms)];
  return random() % 12 ? pattern : pattern + "(";
}
static std::string Line(Random& random) {
  return Word(random).substr(0, 20) + " " + Word(random).substr(0, 20);
}
template <class String>
uint64_t Standard(Random& random) {
  const std::string pattern = Pattern(random), line = Line(random);
  const std::basic_regex<typename String::value_type> regex(
      pattern.begin(), pattern.end(),
      random() % 2 ? std::regex::ECMAScript : std::regex::icase);
  return std::regex_replace(String(line.begin(), line.end()), regex,
                            String(1, '-'))
      .size();
}
static Register cases{Standard<std::string>, Standard<std::wstring>};
