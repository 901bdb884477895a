# Makes report_assets.h, which holds the report's style and script as strings.
foreach(suffix css js)
  set(file ${CMAKE_CURRENT_LIST_DIR}/report.${suffix})
  file(READ ${file} report_${suffix})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT generated/report_assets.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace slimprof::bench {
inline constexpr std::string_view kReportStyle = R"text(@report_css@)text";
inline constexpr std::string_view kReportScript = R"text(@report_js@)text";
}
]])
target_include_directories(bench_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
