headroom_library(weights
    SOURCES hub.cpp safetensors.cpp
    PUBLIC headroom::core
    PRIVATE Qt6::Network ZLIB::ZLIB)
