add_library(raw_profile STATIC raw_profile.cc)
target_include_directories(raw_profile PUBLIC ..)
target_link_libraries(raw_profile PUBLIC slimprof_internal PRIVATE ZLIB::ZLIB)
