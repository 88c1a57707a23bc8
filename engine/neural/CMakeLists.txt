headroom_library(neural
    SOURCES
        layers/box_overlap.cpp
        layers/conv_norm.cpp
        models/detector.cpp
        models/factory.cpp
        models/fcos_head.cpp
        models/feature_pyramid.cpp
        models/resnet.cpp
        models/task_aligned.cpp
        models/tensor_file.cpp
        training/checkpoint.cpp
        training/learner.cpp
        training/optimizer.cpp
        training/train_job.cpp
        training/trainer.cpp
        training/weight_average.cpp
        jobs.cpp
        prediction.cpp
    PUBLIC torch headroom::jobs headroom::loader headroom::metrics headroom::planning headroom::project)
target_precompile_headers(headroom_neural PRIVATE torch.h)
target_compile_options(headroom_neural PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
