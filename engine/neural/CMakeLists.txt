include(portable.cmake)

headroom_library(neural
    SOURCES
        ${portable_neural_sources}
        training/checkpoint.cpp
        training/network.cpp
        training/run_link.cpp
        training/tensor_file.cpp
        training/train_job.cpp
        training/trainer.cpp
        jobs.cpp
        prediction.cpp
    PUBLIC torch headroom::jobs headroom::loader headroom::metrics headroom::planning headroom::project)
target_precompile_headers(headroom_neural PRIVATE torch.h)
target_compile_options(headroom_neural PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
target_link_options(headroom_neural INTERFACE ${portable_neural_link_options})
