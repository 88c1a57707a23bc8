#include "engine/catalogue/published_names.h"

#include "engine/text/phrases.h"

namespace headroom {
namespace {

/// Regular expressions and their replacements.
using Renamings = std::vector<std::pair<std::string, std::string>>;

Renamings operator+(Renamings first, const Renamings& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Headroom keeps a convolution and its norm in one module, and the libraries in two.
const Renamings resNet{{R"(downsample\.weight)", "downsample.0.weight"},
                       {R"(downsample\.norm_)", "downsample.1."},
                       {R"(conv(\d)\.norm_)", "bn$1."}};

const Renamings mobileNet{{R"((stem|depthwise)\.norm_)", "bn1."},
                          {R"(pointwise\.norm_)", "bn2."},
                          {"stem", "conv_stem"},
                          {"depthwise", "conv_dw"},
                          {"pointwise", "conv_pw"},
                          {R"(stage(\d)_block)", "blocks.$1."}};

const Renamings stages{{R"(stage(\d)_block)", "stages.$1.blocks."}};

const Renamings darknet = stages + Renamings{{"stem", "stem.conv1"},
                                             {R"(stage(\d)_down)", "stages.$1.conv_down"},
                                             {R"(\.weight)", ".conv.weight"},
                                             {R"(\.norm_)", ".bn."}};

const Renamings vgg{{R"(stage\d\.conv)", "features."},
                    {R"(head\.regions\.hidden\.layer0)", "pre_logits.fc1"},
                    {R"(head\.regions\.hidden\.layer1)", "pre_logits.fc2"}};

const Renamings transformer{{R"(attend\.norm)", "self_attn_layer_norm"},
                            {R"(attend\.)", "self_attn."},
                            {R"(look\.norm)", "encoder_attn_layer_norm"},
                            {R"(look\.)", "encoder_attn."},
                            {R"(feed\.norm)", "final_layer_norm"},
                            {R"(feed\.layer0)", "fc1"},
                            {R"(feed\.layer1)", "fc2"}};

const Renamings detr = resNet + transformer +
                       Renamings{{"^backbone", "model.backbone.conv_encoder.model"},
                                 {R"(^head\.(encoder|decoder))", "model.$1.layers."},
                                 {R"(^head\.input_projection)", "model.input_projection"},
                                 {R"(^head\.queries)", "model.query_position_embeddings.weight"},
                                 {R"(^head\.last_norm)", "model.decoder.layernorm"},
                                 {R"(^head\.categories)", "class_labels_classifier"},
                                 {R"(^head\.boxes\.layer)", "bbox_predictor.layers."}};

const Renamings dfine =
    transformer + stages +
    Renamings{{R"(\.layer(\d))", ".layers.$1"},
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

/// Which tensors the weights cover, and how those are renamed.
std::pair<std::string, Renamings> namingOf(const std::string& model)
{
    const Renamings bare{{R"(^backbone\.)", ""}};
    const std::string backbone = R"(backbone\..*)";
    const std::string learnt = R"((backbone|neck|head)\.(?!.*\.reach$).*)";
    if (model.starts_with("dfine"))
        return {learnt, dfine};
    if (model.starts_with("detr"))
        return {learnt, detr};
    if (contains(model, "vgg"))
        return {R"((backbone|head\.regions\.hidden)\..*)", bare + vgg};
    if (contains(model, "mobilenet"))
        return {backbone, bare + mobileNet};
    return {backbone, bare + (model == "yolov3" ? darknet : resNet)};
}

} // namespace

PublishedNames::PublishedNames(const std::string& model)
{
    const auto [covered, renamings] = namingOf(model);
    m_covered = covered;
    for (const auto& [pattern, replacement] : renamings)
        m_renamings.emplace_back(pattern, replacement);
}

std::optional<std::string> PublishedNames::of(std::string tensor) const
{
    if (!std::regex_match(tensor, m_covered))
        return std::nullopt;
    for (const auto& [pattern, replacement] : m_renamings)
        tensor = std::regex_replace(tensor, pattern, replacement);
    return tensor;
}

std::optional<std::string> PublishedNames::in(const SafetensorsReader& file,
                                              const std::string& tensor) const
{
    // transformers knows D-FINE's last layers under two names, and may save only one of them.
    constexpr std::string_view owner = "model.decoder.";
    std::optional<std::string> name = of(tensor);
    if (name && !file.contains(*name) && name->starts_with(owner) &&
        file.contains(name->substr(owner.size())))
        name->erase(0, owner.size());
    return name;
}

} // namespace headroom
