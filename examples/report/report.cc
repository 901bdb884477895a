// A small program to profile, which the README makes faster. It formats a long
// table of numbers, and prints a checksum of the text.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>

// Too long for the compiler to inline, unless it knows that a call is hot.
void Append(std::string& line, uint64_t value, unsigned base, int group) {
  const size_t start = line.size();
  int digits = 0;
  do {
    if (digits > 0 && digits % group == 0) line += ',';
    line += "0123456789abcdef"[value % base];
    value /= base;
    ++digits;
  } while (value != 0);
  line += ' ';
  std::reverse(line.begin() + start, line.end());
}

int main() {
  uint64_t checksum = 1;
  std::string line;
  for (uint64_t row = 0; row < 10'000'000; ++row) {
    const uint64_t amount = checksum / (row + 1);
    line.clear();
    Append(line, row, 10, 3);
    Append(line, amount, 10, 3);
    checksum ^= std::hash<std::string>()(line);
    if (row % 4096 == 0) Append(line, amount, 16, 4);
    checksum += line.size();
  }
  std::printf("%08x\n", static_cast<unsigned>(checksum));
}
