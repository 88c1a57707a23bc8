headroom_library(allocator
    SOURCES address_ranges.cpp page_pool.cpp
    PUBLIC headroom::system)
