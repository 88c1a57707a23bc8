#pragma once

#include "engine/loader/target.h"
#include "engine/neural/layers/conv_norm.h"
#include "engine/neural/layers/roi_align.h"
#include "engine/postprocessing/detection.h"

namespace headroom {

struct RoiHeadDesign {
    std::int64_t inputWidth = 0;
    std::int64_t width = 0;
    int depth = 0;           ///< Its 3x3 convolutions.
    bool normalises = false; ///< With GroupNorm after each of those.
    /// How far it looks beyond each side of a box, as a share of the box.
    double margin = 0;
    /// It takes this many regions of an image at a time. The last of such chunks is filled up, so
    /// its memory and the shapes of its tensors never depend on the labels.
    std::int64_t regionsPerChunk = 0;
};

/// A box that shows a labelled object.
struct Region {
    Box box;
    const TargetObject* object = nullptr;
};

/// Those of one image.
using Regions = std::vector<Region>;

/// A head that runs on given boxes, as those for masks and keypoints do. It sees the features only
/// through `RoiAlign`, so it serves any detector that has a feature pyramid.
class RoiHead : public torch::nn::Module {
public:
    /// `name` is that of its loss, and with "_head" that of the module.
    RoiHead(std::string name, const RoiHeadDesign& design);

    std::string moduleName() const { return m_name + "_head"; }
    std::int64_t regionsPerChunk() const { return m_design.regionsPerChunk; }

    /// For a detector that proposes none: one chunk of the image's own boxes, each slightly off.
    Regions drawRegions(const Target& target) const;
    /// The share of some images in the batch's loss, for use within `sumOverGroups`. It is the mean
    /// within each image. Without a region to learn from, no layer runs and it is zero.
    NamedTensors losses(const RoiAlign& features, std::span<const Regions> images,
                        const BatchStats& batch) const;

    /// For one image. [R, 4], [R] -> outputs that are each [R, ...], named as in an export
    NamedTensors forward(const RoiAlign& features, const Tensor& boxes, const Tensor& labels) const;
    /// [R, inputWidth, 14, 14], [R] -> [R, ...]
    Tensor logitsOf(const Tensor& pooled, const Tensor& labels) const;
    /// The detection's shape with what one row of the outputs adds to it. They are on the host.
    virtual Shape completed(const Detection& detection, const NamedTensors& outputs,
                            std::int64_t row) const = 0;

    /// The most detections from the tail of scores that are worth its work.
    virtual std::int64_t mostInTail() const = 0;
    /// See `Network` for these two.
    virtual std::vector<Tensor> classParameters() const { return {}; }
    virtual std::vector<Tensor> keypointParameters() const { return {}; }

protected:
    static constexpr std::int64_t pooledSide = 14;

    virtual bool learnsFrom(const Shape& shape) const = 0;
    /// What it should give within `window`, on the host, and over how many items its loss is a sum.
    virtual std::pair<Tensor, double> targetOf(const TargetObject& object,
                                               const Box& window) const = 0;
    /// Its last layers. [R, width, 14, 14], [R] -> [R, ...]
    virtual Tensor predict(const Tensor& hidden, const Tensor& labels) const = 0;
    /// [R, ...], [R, ...] -> [R]
    virtual Tensor lossOf(const Tensor& logits, const Tensor& targets) const = 0;
    /// [R, ...], [R, 4]
    virtual NamedTensors decode(const Tensor& logits, const Tensor& windows) const = 0;

private:
    struct Example;

    Box windowAround(const Box& box) const;
    Tensor lossOfChunk(const RoiAlign& features, std::span<const Example> examples,
                       std::size_t size) const;

    std::string m_name;
    RoiHeadDesign m_design;
    std::shared_ptr<Sequential> m_tower;
};

} // namespace headroom
