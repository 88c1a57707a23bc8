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
    layers/predictors.cpp
    layers/roi_align.cpp
    layers/transfer.cpp
    layers/transformer.cpp
    layers/winograd.cpp
    models/backbone.cpp
    models/backbones/classics.cpp
    models/backbones/hgnet.cpp
    models/backbones/resnet.cpp
    models/detector.cpp
    models/detr/detr_head.cpp
    models/dfine/decoder.cpp
    models/dfine/denoising.cpp
    models/dfine/dfine_head.cpp
    models/dfine/edge_distribution.cpp
    models/dfine/hybrid_encoder.cpp
    models/dfine/set_loss.cpp
    models/factory.cpp
    models/fcos/fcos_head.cpp
    models/fcos/task_aligned.cpp
    models/feature_pyramid.cpp
    models/rcnn/rpn.cpp
    models/rcnn/rcnn_head.cpp
    models/rcnn/box_head.cpp
    models/ssd/ssd.cpp
    models/yolo/yolo_head.cpp
    models/yolo/yolo_neck.cpp
    stepping/budget_enforcer.cpp
    stepping/compute_mode.cpp
    stepping/device_checks.cpp
    stepping/learner.cpp
    stepping/memory_trace.cpp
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
set(portable_neural_units layers models stepping)
