include(portable.cmake)

headroom_library(neural
    SOURCES
        ${portable_neural_sources}
        onnx/recorder.cpp
        training/checkpoint.cpp
        training/checkpointer.cpp
        training/lost_images.cpp
        training/mode_check.cpp
        training/network.cpp
        training/run_link.cpp
        training/tensor_file.cpp
        training/train_job.cpp
        training/trainer.cpp
        training/validation.cpp
        export_job.cpp
        jobs.cpp
        predict_job.cpp
        prediction.cpp
    PUBLIC
        torch headroom::jobs headroom::loader headroom::metrics headroom::onnx headroom::planning
        headroom::project)
headroom_unity_by_folder(headroom_neural)
target_precompile_headers(headroom_neural PRIVATE torch.h)
target_compile_options(headroom_neural PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
target_link_options(headroom_neural INTERFACE ${portable_neural_link_options})
