// Deep mutual recursion, and calls through std::function.
#include <regex>

#include "job.h"

template <class String>
static uint64_t Search(Random& random) {
  static const char* const kAtoms[] = {"[a-m]+", "\\w{2,4}", "(a|e|i)",
                                       "[^x ]?", "\\b",      "(?:s|t)*",
                                       ".",      "(?=\\w)",  "q"};
  std::string pattern = "([a-z])";
  for (int n = random() % 4; n > 0; --n)
    pattern += kAtoms[random() % std::size(kAtoms)];
  const std::basic_regex<typename String::value_type> regex(
      pattern.begin(), pattern.end(),
      random() % 4 ? std::regex::ECMAScript : std::regex::icase);
  uint64_t found = 0;
  for (int n = random() % 12; n > 0; --n) {
    const std::string words = Word(random) + " " + Word(random);
    const String line(words.begin(), words.end());
    found += random() % 2
                 ? std::regex_match(line, regex)
                 : std::regex_replace(line, regex, String{'$', '1'}).size();
  }
  return found;
}

static AddJobs jobs{Search<std::string>, Search<std::string>,
                    Search<std::wstring>};
