#pragma once

#include "engine/neural/boxes/candidates.h"
#include "engine/neural/models/backbone.h"
#include "engine/neural/models/model.h"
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
    /// The parameters that belong to particular classes. Each has a row for each class in its first
    /// dimension, followed by any for the background. So a run with other classes can start from
    /// all the rest, and from the rows of the classes that it shares.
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
class Detector : public Model {
public:
    /// `neck` may be null. By default, the published weights are those of the backbone.
    Detector(std::shared_ptr<Backbone> backbone, std::shared_ptr<Neck> neck,
             std::shared_ptr<Head> head, std::optional<PublishedNames> names = {});

    /// The features must be a pyramid: of one width, and each with twice the stride of the last.
    void setRoiHead(std::shared_ptr<RoiHead> head);

    NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                        const BatchStats& batch) override;
    std::vector<std::vector<Detection>> detect(const Tensor& images, ScoreCutoff cutoff) override;

    /// What an export traces: the candidates' "scores" and "boxes", their "rotated" boxes if they
    /// have any, and for a head on regions each level of the features under its number.
    NamedTensors rawOutputs(const Tensor& images);
    /// That of its head, with a shorter tail if each detection costs a pass through another.
    PostprocessOptions postprocessOptions() const;
    RoiAlign poolerOver(std::span<const Tensor> pyramid) const { return {pyramid, finestStride()}; }

    int sizeMultiple() const override { return m_backbone->sizeMultiple(); }
    double rateShareOf(const Tensor& parameter) const override;
    /// Of all its heads.
    std::vector<Tensor> classParameters() const;
    const PublishedNames& publishedNames() const { return m_publishedNames; }
    Backbone& backbone() { return *m_backbone; }
    Head& head() { return *m_head; }
    /// Null if it has none.
    const RoiHead* roiHead() const { return m_roiHead.get(); }
    /// Images as `Model` takes them -> the backbone's input
    Tensor normalised(const Tensor& images) const;

    static constexpr std::string_view backbonePrefix = "backbone.";

private:
    Features features(const Tensor& images);
    std::int64_t finestStride() const;
    /// For one image.
    void completeShapes(const Features& pyramid, std::span<Detection> detections) const;

    std::shared_ptr<Backbone> m_backbone;
    std::shared_ptr<Neck> m_neck;
    std::shared_ptr<Head> m_head;
    std::shared_ptr<RoiHead> m_roiHead;
    PublishedNames m_publishedNames;
    Tensor m_pixelMean;
    Tensor m_pixelDeviation;
};

} // namespace headroom
