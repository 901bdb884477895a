// Parses XML into a tree, and walks that.

#include <rapidxml/rapidxml.hpp>
#include <string>

#include "driver.h"

static uint64_t Walk(const rapidxml::xml_node<>& node) {
  uint64_t digest = MixBytes(node.name_size(), node.value(), node.value_size());
  if (const auto* id = node.first_attribute("id"))
    digest = MixBytes(digest, id->value(), id->value_size());
  for (auto* child = node.first_node(); child != nullptr;
       child = child->next_sibling())
    digest = Mix(digest, Walk(*child));
  return digest;
}

static uint64_t Work(const char* input, size_t size) {
  std::string text(input, size);
  rapidxml::xml_document<> document;
  document.parse<rapidxml::parse_full | rapidxml::parse_normalize_whitespace>(
      text.data());
  return Walk(document);
}

int main(int argc, char** argv) { return Drive(argc, argv); }
