headroom_library(text
    SOURCES json.cpp json_items.cpp text.cpp
    PUBLIC headroom::system nlohmann_json::nlohmann_json
    PRIVATE Qt6::Core)
