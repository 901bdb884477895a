// Reads JSON, and writes it with indentation. The tree of this release of
// RapidJSON does not compile with clang 22.

#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

#include "driver.h"

static uint64_t Work(const char* input, size_t size) {
  rapidjson::StringStream stream(input);
  rapidjson::StringBuffer text;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(text);
  if (rapidjson::Reader().Parse(stream, writer).IsError()) abort();
  return MixBytes(size, text.GetString(), text.GetSize());
}

int main(int argc, char** argv) { return Drive(argc, argv); }
