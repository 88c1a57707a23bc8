#pragma once

#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/models/backbone.h"

// Each gives features from `finestStride` down to 32, and has the layers of its published weights.
namespace headroom {

struct ResNetDesign {
    /// Three convolutions per block and a fourfold expansion, rather than two convolutions.
    bool bottleneck = false;
    std::array<int, 4> blocks{}; ///< It ends before a stage that has none.
    std::int64_t width = 64;     ///< Of the first stage. Each later one has twice as many channels.
    /// A 3x3 stem at half the width and a strided first block, in place of the 7x7 stem and its
    /// pooling, which would be most of a small network's cost.
    bool lightStem = false;
};

inline constexpr ResNetDesign resNet18{.blocks = {2, 2, 2, 2}};
inline constexpr ResNetDesign resNet50{.bottleneck = true, .blocks = {3, 4, 6, 3}};
/// Up to conv4, at stride 16.
inline constexpr ResNetDesign resNet50C4{.bottleneck = true, .blocks = {3, 4, 6, 0}};
inline constexpr ResNetDesign resNet101{.bottleneck = true, .blocks = {3, 4, 23, 3}};

/// He et al., 2016, with a bottleneck's stride on its 3x3 convolution as in timm.
std::shared_ptr<Backbone> resNet(const ResNetDesign& design, Norm norm, std::int64_t finestStride);

/// Howard et al., 2017.
std::shared_ptr<Backbone> mobileNetV1(Norm norm, std::int64_t finestStride);

/// Redmon and Farhadi, 2018.
std::shared_ptr<Backbone> darknet53(Norm norm, std::int64_t finestStride);

/// PaddlePaddle's PP-HGNetV2 in size B0, as D-FINE uses it.
std::shared_ptr<Backbone> hgNetV2(Norm norm, std::int64_t finestStride);

/// Szegedy et al., 2017. Its convolutions keep their published lack of padding. It pads the image
/// instead and crops the features, so that they lie on the same grids as a ResNet's.
std::shared_ptr<Backbone> inceptionResNetV2(Norm norm, std::int64_t finestStride);

/// Simonyan and Zisserman, 2015, up to the last convolution. Its one feature is at stride 16.
std::shared_ptr<Backbone> vgg16();

} // namespace headroom
