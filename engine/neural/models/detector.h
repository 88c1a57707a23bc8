#pragma once

#include "engine/neural/boxes/candidates.h"
#include "engine/neural/models/network.h"
#include "engine/neural/models/roi_head.h"

namespace headroom {

class Neck : public torch::nn::Module {
public:
    virtual Features forward(const Features& features) = 0;
    /// The stride of the finest level that comes out, from that of the finest that goes in.
    virtual std::int64_t finestStrideOver(std::int64_t ofInput) const { return ofInput; }
};

/// What a new head may know of the data that it will learn.
struct DatasetStats {
    int side = 0;    ///< The longest side of an input.
    Tensor boxSizes; ///< [boxes, 2]: widths and heights, in the input's pixels.
};

/// A head owns its targets, its loss and its decoding. See `Model` for the contracts.
class Head : public torch::nn::Module {
public:
    virtual NamedTensors losses(const Features& features, std::span<const Target> targets,
                                const BatchStats& batch) = 0;
    /// Those and the loss of a head on regions, for which the finest features have that stride. By
    /// default that head draws its own regions.
    virtual NamedTensors lossesWith(const RoiHead& roiHead, std::int64_t finestStride,
                                    const Features& features, std::span<const Target> targets,
                                    const BatchStats& batch);
    /// An export is a trace of this, so it must heed `ExportScope`.
    virtual Candidates candidates(const Features& features) = 0;
    virtual PostprocessOptions postprocessOptions() const = 0;
    /// See `Network`.
    virtual std::vector<Tensor> classParameters() const = 0;
    /// A head whose trace takes one image only gives the largest P here.
    virtual std::optional<std::int64_t> maxCandidates() const { return {}; }
    /// Whether P depends on the image, so that `candidates` takes one image only.
    virtual bool takesOneImage() const { return false; }
    /// The multiple of the learning rate at which `classParameters` learn.
    virtual double classRate() const { return 1; }
    /// Called before the first step. What it settles must go into buffers, to be saved.
    virtual void fitTo(const DatasetStats& /*data*/) {}
};

/// Backbone, neck and head, and perhaps a head that runs on the boxes which those find.
class Detector : public Network {
public:
    /// `neck` may be null.
    Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
             std::shared_ptr<Head> head, std::optional<PublishedNames> names = {});

    /// The features must be a pyramid: of one width, and each with twice the stride of the last.
    void setRoiHead(std::shared_ptr<RoiHead> head);

    NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                        const BatchStats& batch) override;
    std::vector<std::vector<Detection>> detect(const Tensor& images, ScoreCutoff cutoff) override;

    /// The candidates' "scores" and "boxes", their "rotated" boxes if they
    /// have any, and for a head on regions each level of the features under its number.
    NamedTensors rawOutputs(const Tensor& images) override;
    /// That of its head, with a shorter tail if each detection costs a pass through another.
    PostprocessOptions postprocessOptions() const;
    RoiAlign poolerOver(std::span<const Tensor> pyramid) const { return {pyramid, finestStride()}; }

    double rateShareOf(const Tensor& parameter) const override;
    std::vector<Tensor> classParameters() const override;
    std::vector<Tensor> keypointParameters() const override;
    Head& head() { return *m_head; }
    /// Null if it has none.
    const RoiHead* roiHead() const { return m_roiHead.get(); }

private:
    Features features(const Tensor& images);
    std::int64_t finestStride() const;
    /// For one image.
    void completeShapes(const Features& pyramid, std::span<Detection> detections) const;

    std::shared_ptr<Neck> m_neck;
    std::shared_ptr<Head> m_head;
    std::shared_ptr<RoiHead> m_roiHead;
};

} // namespace headroom
