#include "synthetic/preset.h"

namespace slimprof::bench {
namespace {

constexpr Preset kCpp = {.name = "cpp",
                         .names = {"_ZN", "Ev", true, {14, 36, 24}, 40},
                         .inline_pool = 950,
                         .top_records = 1100,
                         .top_inlinees = 620,
                         .inlinee_records = 104,
                         .inner_percent = 58,
                         .extra_inlinees = 58,
                         .private_percent = 43,
                         .cold_percent = 26,
                         .zero_percent = 15,
                         .calls_per_mille = 20,
                         .count_bits = 26};

constexpr Preset kKernel = {.name = "kernel",
                            .names = {"", "", false, {3, 5, 8}},
                            .inline_pool = 700,
                            .top_records = 1300,
                            .top_inlinees = 520,
                            .inlinee_records = 200,
                            .inner_percent = 56,
                            .extra_inlinees = 42,
                            .private_percent = 45,
                            .cold_percent = 18,
                            .zero_percent = 30,
                            .calls_per_mille = 75,
                            .count_bits = 18,
                            .flow_sensitive = true};

constexpr Preset kRust = {.name = "rust",
                          .names = {"_RNvNtC", "", true, {24, 64, 74}},
                          .functions = 5000,
                          .inline_pool = 6000,
                          .top_records = 600,
                          .top_inlinees = 850,
                          .inlinee_records = 50,
                          .inner_percent = 73,
                          .extra_inlinees = 28,
                          .private_percent = 66,
                          .cold_percent = 10,
                          .zero_percent = 10,
                          .calls_per_mille = 65,
                          .count_bits = 22};

constexpr Preset kTiny = {.name = "tiny",
                          .names = {"_ZN", "Ev", true, {6, 6, 6}},
                          .functions = 200000,
                          .inline_pool = 20,
                          .top_records = 1000,
                          .top_inlinees = 120,
                          .inlinee_records = 200,
                          .inner_percent = 20,
                          .extra_inlinees = 30,
                          .private_percent = 20,
                          .cold_percent = 20,
                          .zero_percent = 25,
                          .calls_per_mille = 60,
                          .count_bits = 16,
                          .md5 = true};

constexpr Preset kContexts = [] {
  Preset preset = kCpp;
  preset.name = "contexts";
  preset.functions = 200000;
  preset.inline_pool = 20;
  preset.inlinee_records = 400;
  preset.contexts = true;
  return preset;
}();

constexpr Preset kFleet = [] {
  Preset preset = kCpp;
  preset.name = "fleet";
  preset.functions = 2000;
  preset.inputs = 40;
  return preset;
}();

constexpr std::array kPresets = {kCpp,  kKernel,   kRust,
                                 kTiny, kContexts, kFleet};

}  // namespace

std::span<const Preset> Presets() { return kPresets; }

}  // namespace slimprof::bench
