#pragma once

#include "engine/neural/models/backbone.h"
#include "engine/neural/models/model.h"

namespace headroom {

/// A model of the catalogue: a backbone, and what a `Detector` or a `Segmenter` puts on it.
class Network : public Model {
public:
    /// By default, the published weights are those of the backbone.
    explicit Network(std::shared_ptr<Backbone> backbone, std::optional<PublishedNames> names = {});

    /// What an export traces. It must heed `ExportScope`.
    virtual NamedTensors rawOutputs(const Tensor& images) = 0;
    /// The parameters that belong to particular classes. Each has a row for each class in its first
    /// dimension, followed by any for the background. So a run with other classes can start from
    /// all the rest, and from the rows of the classes that it shares.
    virtual std::vector<Tensor> classParameters() const = 0;
    /// Likewise, with a row for each of the `KeypointChannels`.
    virtual std::vector<Tensor> keypointParameters() const { return {}; }

    int sizeMultiple() const override { return m_backbone->sizeMultiple(); }
    const PublishedNames& publishedNames() const { return m_publishedNames; }
    Backbone& backbone() const { return *m_backbone; }
    /// Images as `Model` takes them -> the backbone's input
    Tensor normalised(const Tensor& images) const;

    static constexpr std::string_view backbonePrefix = "backbone.";

private:
    std::shared_ptr<Backbone> m_backbone;
    PublishedNames m_publishedNames;
    Tensor m_pixelMean;
    Tensor m_pixelDeviation;
};

} // namespace headroom
