headroom_library(options LIGHTLY_OPTIMISED
    SOURCES adjustments.cpp config_file.cpp device_id.cpp option.cpp option_table.cpp settings.cpp
    PUBLIC headroom::catalogue
    PRIVATE yaml-cpp::yaml-cpp)
