# Makes manual_templates.h, which holds the files of manual/ as strings.
foreach(suffix 1 bash zsh)
  set(file ${PROJECT_SOURCE_DIR}/manual/slimprof.${suffix}.in)
  file(READ ${file} template_${suffix})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT generated/manual_templates.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace slimprof::internal::cli {
inline constexpr std::string_view kManTemplate = R"text(@template_1@)text";
inline constexpr std::string_view kBashTemplate = R"text(@template_bash@)text";
inline constexpr std::string_view kZshTemplate = R"text(@template_zsh@)text";
}
]])
target_include_directories(slimprof_framework PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
