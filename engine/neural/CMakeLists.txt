include(portable.cmake)

headroom_library(neural
    SOURCES
        ${portable_neural_sources}
        export/export_job.cpp
        export/tracer.cpp
        inference/model_cache.cpp
        inference/predict_job.cpp
        inference/predictor.cpp
        inference/promptable_segmenter.cpp
        quick/dense_head.cpp
        quick/feature_extractor.cpp
        quick/learn_job.cpp
        quick/query_head.cpp
        quick/quick_head.cpp
        training/checkpoint.cpp
        training/checkpointer.cpp
        training/initial_network.cpp
        training/lost_images.cpp
        training/mode_check.cpp
        training/supervisor_link.cpp
        training/train_job.cpp
        training/trainer.cpp
        training/validation.cpp
        weights/loading.cpp
        weights/tensor_file.cpp
        weights/weights_file.cpp
        job_runner.cpp
    UNITS ${portable_neural_units} quick training
    PUBLIC
        torch headroom::jobs headroom::loader headroom::metrics headroom::onnx headroom::planning
        headroom::project)
target_precompile_headers(headroom_neural PRIVATE torch.h)
target_compile_options(headroom_neural PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
target_link_options(headroom_neural INTERFACE ${portable_neural_link_options})

# Models register themselves and nothing names them, so a linker would otherwise leave them out.
set_property(TARGET headroom_neural PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,headroom_neural>")
