headroom_library(weights
    SOURCES hub.cpp safetensors.cpp
    PUBLIC headroom::text
    PRIVATE Qt6::Network ZLIB::ZLIB)
