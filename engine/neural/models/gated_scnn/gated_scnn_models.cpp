#include "engine/neural/layers/head_groups.h"
#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/gated_scnn/fusion.h"
#include "engine/neural/models/gated_scnn/joint_loss.h"
#include "engine/neural/models/gated_scnn/shape_stream.h"
#include "engine/neural/models/registry.h"
#include "engine/neural/models/segmenter.h"

namespace headroom::gated_scnn {
namespace {

/// Takikawa et al., 2019. docs/semantic.md lists where it departs from the paper.
class GatedScnn : public Segmenter {
public:
    GatedScnn(const ResNetDesign& regular, std::int64_t asppWidth, const ModelOptions& options)
        : Segmenter(resNet(regular, options.norm,
                           options.variant.shapeStream ? ShapeStream::stride : LogitMap::stride))
    {
        const std::span<const FeatureShape> shapes = backbone().outputShapes();
        if (options.variant.shapeStream)
            m_shapeStream = addChild<ShapeStream>(*this, "shape_stream", shapes);
        m_fusion = addChild<Fusion>(*this, "fusion", shapes.last(fusedLevels),
                                    FusionDesign{asppWidth, asppWidth / 2,
                                                 m_shapeStream ? ShapeStream::width : 0,
                                                 options.classes + 1});
    }

    NamedTensors losses(const Tensor& images, std::span<const Target> targets,
                        const BatchStats& batch) override
    {
        // The fine maps take far more memory than the backbone's, so they count as the head.
        return sumOverGroups(inputsOfHead(images), targets,
                             [&](const Features& parts, std::span<const Target> own) {
                                 const auto [ofClasses, ofBoundaries] = head(parts);
                                 return jointLoss(ofClasses, ofBoundaries, own, batch);
                             });
    }

    Tensor logits(const Tensor& images) override { return head(inputsOfHead(images)).first; }
    std::vector<Tensor> classParameters() const override { return m_fusion->classParameters(); }

private:
    static constexpr std::size_t fusedLevels = 4;

    /// The regular stream's features, and then the image's gradient if there is a shape stream.
    Features inputsOfHead(const Tensor& images) const
    {
        const Tensor input = normalised(images);
        Features all = backbone().forward(input);
        if (m_shapeStream)
            all.push_back(m_shapeStream->imageGradient(input));
        return all;
    }

    /// -> the logits of the classes and of the boundaries
    std::pair<Tensor, Tensor> head(std::span<const Tensor> inputs) const
    {
        const std::span regular = inputs.first(backbone().outputShapes().size());
        const ShapeStream::Output shape =
            m_shapeStream ? m_shapeStream->forward(regular, inputs.back()) : ShapeStream::Output();
        return {m_fusion->forward(regular.last(fusedLevels), shape.features), shape.boundaryLogits};
    }

    std::shared_ptr<ShapeStream> m_shapeStream;
    std::shared_ptr<Fusion> m_fusion;
};

const RegisterModel onResNet18("gated-scnn-resnet18", [](const ModelOptions& options) {
    return std::make_shared<GatedScnn>(resNet18, 128, options);
});
const RegisterModel onResNet50("gated-scnn-resnet50", [](const ModelOptions& options) {
    return std::make_shared<GatedScnn>(resNet50, 256, options);
});

} // namespace
} // namespace headroom::gated_scnn
