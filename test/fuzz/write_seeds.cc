// write_seeds DIRECTORY TEXT...: writes each profile in every encoding.

#include <fstream>
#include <iterator>
#include <span>
#include <string>

#include "fuzz/round_trip.h"

int main(int argc, char** argv) {
  if (argc < 3) return 1;
  int count = 0;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    std::ifstream in(path);
    for (const std::string& bytes :
         slimprof::test::AllEncodings({std::istreambuf_iterator(in), {}})) {
      std::ofstream out(std::string(argv[1]) + "/seed" +
                        std::to_string(count++));
      if (!(out << bytes).flush()) return 1;
    }
  }
  return 0;
}
