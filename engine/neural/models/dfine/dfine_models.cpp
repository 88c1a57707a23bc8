#include "engine/neural/models/backbones/backbones.h"
#include "engine/neural/models/dfine/dfine_head.h"
#include "engine/neural/models/dfine/hybrid_encoder.h"
#include "engine/neural/models/registry.h"

namespace headroom::dfine {
namespace {

PublishedNames transformersNames()
{
    const Renamings own{
        {R"(stage(\d)_block)", "stages.$1.blocks."},
        {R"(\.layer(\d))", ".layers.$1"},
        {R"(^(backbone.*)\.weight)", "$1.convolution.weight"},
        {R"(^(backbone.*)\.norm_)", "$1.normalization."},
        {R"(\.affine_)", ".lab."},
        {R"(stage(\d)_down)", "stages.$1.downsample"},
        {R"(^backbone\.stem)", "model.backbone.model.embedder"},
        {"^backbone", "model.backbone.model.encoder"},
        {R"(^neck\.attention)", "model.encoder.encoder.0.layers.0"},
        {R"(^neck\.projection(\d)\.weight)", "model.encoder_input_proj.$1.0.weight"},
        {R"(^neck\.projection(\d)\.norm_)", "model.encoder_input_proj.$1.1."},
        {R"(^(neck.*)\.weight)", "$1.conv.weight"},
        {R"(^(neck.*)\.norm_)", "$1.norm."},
        {R"(^neck\.lateral)", "model.encoder.lateral_convs."},
        {R"(^neck\.top_down)", "model.encoder.fpn_blocks."},
        {R"(^neck\.halver)", "model.encoder.downsample_convs."},
        {R"(^neck\.bottom_up)", "model.encoder.pan_blocks."},
        {"cell_encoder", "enc_output"},
        {"cell_classifier", "enc_score_head"},
        {"cell_boxes", "enc_bbox_head"},
        {"classifier_embedding", "denoising_class_embed.weight"},
        {R"(\.position)", ".query_pos_head"},
        {"rough_boxes", "pre_bbox_head"},
        {R"(\.gate\.)", ".gateway.gate."},
        {"gate_norm", "gateway.norm"},
        {"classifier", "class_embed."},
        {"edges", "bbox_embed."},
        {R"(quality(\d))", "lqe_layers.$1.reg_conf"},
        {"^head", "model"}};
    // transformers knows the last layers under two names, and may save only one of them.
    return {everyLearntTensor, transformerRenamings() + own, "model.decoder."};
}

std::shared_ptr<Detector> build(const DfineDesign& design, const ModelOptions& options)
{
    const auto backbone = hgNetV2(options.norm, design.finestStride);
    const auto neck =
        std::make_shared<HybridEncoder>(backbone->featureChannels(), design, options.norm);
    return std::make_shared<Detector>(
        backbone, neck, std::make_shared<DfineHead>(design, options.classes), transformersNames());
}

const RegisterModel sizeN("dfine-n", std::bind_front(build, DfineDesign{16, 128, 21, 2, {6, 6}}));
const RegisterModel sizeS("dfine-s", std::bind_front(build, DfineDesign{8, 256, 64, 1, {3, 6, 3}}));

} // namespace
} // namespace headroom::dfine
