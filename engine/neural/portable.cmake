# The part of `neural` that needs no library but LibTorch, which gpu-check also builds on its own.
set(portable_neural_sources
    boxes/anchors.cpp
    boxes/candidates.cpp
    boxes/box_ops.cpp
    boxes/padded_targets.cpp
    device/cpu_device.cpp
    device/device.cpp
    device/fault.cpp
    device/hardware.cpp
    layers/conv_norm.cpp
    layers/cpu_group_norm.cpp
    layers/exact_kernels.cpp
    layers/head_groups.cpp
    layers/pass_mode.cpp
    layers/output_convs.cpp
    layers/roi_align.cpp
    layers/transfer.cpp
    layers/transformer.cpp
    layers/winograd.cpp
    stepping/budget_enforcer.cpp
    stepping/compute_mode.cpp
    stepping/device_checks.cpp
    stepping/learner.cpp
    stepping/memory_trace.cpp
    stepping/muon.cpp
    stepping/optimizer.cpp
    stepping/probe.cpp
    stepping/replica.cpp
    stepping/replica_set.cpp
    stepping/offloadable_state.cpp
    stepping/offload_buffer.cpp
    stepping/synthetic.cpp
    stepping/model_ema.cpp)

if(TARGET torch_cuda)
    list(APPEND portable_neural_sources device/cuda_device.cpp)
    # Nothing names a symbol of torch_cuda, which registers its kernels when it is loaded.
    set(portable_neural_link_options "$<$<CXX_COMPILER_ID:MSVC>:-INCLUDE:?warp_size@cuda@at@@YAHXZ>")
else()
    list(APPEND portable_neural_sources device/cuda_absent.cpp)
endif()
list(TRANSFORM portable_neural_sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
# A new family's folder needs no line here.
file(GLOB_RECURSE model_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/models/*.cpp")
list(APPEND portable_neural_sources ${model_sources})
set(portable_neural_units layers models stepping)
