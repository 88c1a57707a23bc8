include(portable.cmake)

headroom_library(neural
    SOURCES
        ${portable_neural_sources}
        export/tracer.cpp
        training/checkpoint.cpp
        training/checkpointer.cpp
        training/lost_images.cpp
        training/mode_check.cpp
        weights/loading.cpp
        training/supervisor_link.cpp
        weights/tensor_file.cpp
        training/train_job.cpp
        training/trainer.cpp
        training/validation.cpp
        export/export_job.cpp
        jobs.cpp
        inference/predict_job.cpp
        inference/predictor.cpp
    UNITS ${portable_neural_units} training
    PUBLIC
        torch headroom::jobs headroom::loader headroom::metrics headroom::onnx headroom::planning
        headroom::project)
target_precompile_headers(headroom_neural PRIVATE torch.h)
target_compile_options(headroom_neural PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
target_link_options(headroom_neural INTERFACE ${portable_neural_link_options})
