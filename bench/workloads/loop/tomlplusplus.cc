// Parses TOML, and writes it again.

#include <toml++/toml.h>

#include <sstream>
#include <string>
#include <string_view>

#include "driver.h"

static uint64_t Work(const char* input, size_t size) {
  std::ostringstream stream;
  stream << toml::parse(std::string_view(input, size));
  const std::string text = stream.str();
  return MixBytes(size, text.data(), text.size());
}

int main(int argc, char** argv) { return Drive(argc, argv); }
