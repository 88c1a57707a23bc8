headroom_library(onnx LIGHTLY_OPTIMISED
    SOURCES
        detector_graph.cpp
        graph.cpp
        model_file.cpp
        operations.cpp
        postprocessing.cpp
        preprocessing.cpp
        region_scan.cpp
        rotated_boxes.cpp
        segmenter_graph.cpp
        session.cpp
        size_rule.cpp
        translation.cpp
        translation_arguments.cpp
        operators/arithmetic.cpp
        operators/layers.cpp
        operators/shapes.cpp
    UNITS operators
    PUBLIC headroom::catalogue headroom::imaging headroom::metrics
    PRIVATE protobuf::libprotobuf onnxruntime::onnxruntime)
