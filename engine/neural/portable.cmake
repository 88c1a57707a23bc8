# The part of `neural` that needs no library but LibTorch, which gpu-check also builds on its own.
set(portable_neural_sources
    device/cpu_device.cpp
    device/fault.cpp
    device/hardware.cpp
    layers/box_overlap.cpp
    layers/conv_norm.cpp
    layers/exact_kernels.cpp
    layers/pass_mode.cpp
    models/detector.cpp
    models/factory.cpp
    models/fcos_head.cpp
    models/feature_pyramid.cpp
    models/resnet.cpp
    models/task_aligned.cpp
    stepping/budget_keeper.cpp
    stepping/learner.cpp
    stepping/meter.cpp
    stepping/optimizer.cpp
    stepping/probe.cpp
    stepping/replica.cpp
    stepping/replica_set.cpp
    stepping/shadow.cpp
    stepping/synthetic.cpp
    stepping/weight_average.cpp)

if(TARGET torch_cuda)
    list(APPEND portable_neural_sources device/cuda_device.cpp)
    # Nothing names a symbol of torch_cuda, which registers its kernels when it is loaded.
    set(portable_neural_link_options "$<$<CXX_COMPILER_ID:MSVC>:-INCLUDE:?warp_size@cuda@at@@YAHXZ>")
else()
    list(APPEND portable_neural_sources device/cuda_absent.cpp)
endif()
list(TRANSFORM portable_neural_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
