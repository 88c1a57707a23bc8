headroom_library(formats
    SOURCES
        assembly.cpp
        coco.cpp
        coco_export.cpp
        coco_results.cpp
        image_finder.cpp
        import.cpp
        source.cpp
        split_lists.cpp
        voc.cpp
        yolo.cpp
        yolo_classes.cpp
    PUBLIC headroom::dataset headroom::metrics
    PRIVATE headroom::imaging pugixml::pugixml yaml-cpp::yaml-cpp)
