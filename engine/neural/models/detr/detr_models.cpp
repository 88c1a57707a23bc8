#include "engine/neural/models/detr/detr_models.h"

#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/detr/detr_head.h"

namespace headroom::detr {

std::shared_ptr<Detector> buildDetr(std::int64_t finestStride, const ModelOptions& options)
{
    const auto backbone = resNet(resNet50, options.norm, finestStride);
    const Renamings own{{"^backbone", "model.backbone.conv_encoder.model"},
                        {R"(^head\.(encoder|decoder))", "model.$1.layers."},
                        {R"(^head\.input_projection)", "model.input_projection"},
                        {R"(^head\.queries)", "model.query_position_embeddings.weight"},
                        {R"(^head\.last_norm)", "model.decoder.layernorm"},
                        {R"(^head\.categories)", "class_labels_classifier"},
                        {R"(^head\.boxes\.layer)", "bbox_predictor.layers."}};
    return std::make_shared<Detector>(
        backbone, nullptr, std::make_shared<DetrHead>(options.classNames),
        PublishedNames{R"((backbone|head)\.(?!classes\.).*)",
                       backbone->renamings() + transformerRenamings() + own});
}

namespace {

const RegisterModel onResNet50("detr-resnet-50", std::bind_front(buildDetr, 32));

} // namespace
} // namespace headroom::detr
